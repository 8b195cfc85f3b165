"""Replace names that torchvision removed.

`transforms.Scale` and `RandomSizedCrop` were old names of `Resize` and `RandomResizedCrop`.
`models.utils`, the `model_urls` tables and `transforms.functional_tensor` went between
torchvision 0.11 and 0.17.

```diff
-prepare = transforms.Compose([transforms.Scale(256), transforms.RandomSizedCrop(224)])
+prepare = transforms.Compose([transforms.Resize(256), transforms.RandomResizedCrop(224)])
```

A `model_urls` table is written out, pointing to the same first ImageNet weights. `Scale` with a
pair took the width first before torchvision 0.2; its last meaning, height first, is the one kept.
"""

from torchmigrate.engine.codemod import Codemod
from torchmigrate.engine.moves import Moves, Successor
from torchmigrate.plan import Effect
from torchmigrate.rewriting import Helper

codemod = Codemod(__name__, __doc__, Effect.CRASH, needs="2.0")

WEIGHTS = {
    "alexnet": "AlexNet",
    "densenet": "DenseNet121 DenseNet161 DenseNet169 DenseNet201",
    "googlenet": "GoogLeNet",
    "inception": "Inception_V3",
    "mobilenet": "MobileNet_V2",
    "mobilenetv2": "MobileNet_V2",
    "resnet": "ResNet18 ResNet34 ResNet50 ResNet101 ResNet152 ResNeXt50_32X4D ResNeXt101_32X8D"
    " Wide_ResNet50_2 Wide_ResNet101_2",
    "squeezenet": "SqueezeNet1_0 SqueezeNet1_1",
    "vgg": "VGG11 VGG13 VGG16 VGG19 VGG11_BN VGG13_BN VGG16_BN VGG19_BN",
}
ODD_KEYS = {"Inception_V3": "inception_v3_google"}
DOWNLOAD = "torch.hub.load_state_dict_from_url"


def urls(module: str) -> Helper:
    name = f"{module.upper()}_URLS"
    rows = [
        f'    "{ODD_KEYS.get(model, model.lower())}": '
        f"torchvision.models.{model}_Weights.IMAGENET1K_V1.url,\n"
        for model in WEIGHTS[module].split()
    ]
    return Helper(name, f"{name} = {{\n{''.join(rows)}}}", ("torchvision",))


RENAMED = {
    "transforms.Scale": "transforms.Resize",
    "transforms.RandomSizedCrop": "transforms.RandomResizedCrop",
    "transforms.transforms.Scale": "transforms.Resize",
    "transforms.transforms.RandomSizedCrop": "transforms.RandomResizedCrop",
    "transforms.functional.scale": "transforms.functional.resize",
    "transforms.functional._get_image_size": "transforms.functional.get_image_size",
    "transforms.functional._get_image_num_channels": "transforms.functional.get_image_num_channels",
    "transforms.functional_tensor": "transforms._functional_tensor",
    "transforms.functional_tensor.rgb_to_grayscale": "transforms.functional.rgb_to_grayscale",
    "transforms.functional_pil": "transforms._functional_pil",
    "models.vgg.cfg": "models.vgg.cfgs",
    "models.mobilenet.InvertedResidual": "models.mobilenetv2.InvertedResidual",
}
ROWS: dict[str, Successor] = {
    **{f"torchvision.{old}": f"torchvision.{new}" for old, new in RENAMED.items()},
    **{f"torchvision.models.{module}.model_urls": urls(module) for module in WEIGHTS},
    **{f"torchvision.models.{module}.load_state_dict_from_url": DOWNLOAD for module in WEIGHTS},
    "torchvision.models.utils.load_state_dict_from_url": DOWNLOAD,
    "torchvision.ops.misc.Conv2d": "torch.nn.Conv2d",
    "torchvision.ops.misc.ConvTranspose2d": "torch.nn.ConvTranspose2d",
    "torchvision.ops.misc.BatchNorm2d": "torch.nn.BatchNorm2d",
    "torchvision.datasets.utils.makedir_exist_ok": Helper(
        "make_folders",
        '''
def make_folders(path):
    """Make a folder and those above it, unless they exist."""
    os.makedirs(path, exist_ok=True)
''',
        ("os",),
    ),
}

Moves(codemod, ROWS, emptied=("torchvision.models.utils",)).subscribe()
