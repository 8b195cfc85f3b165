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
    "alexnet": "alexnet-owt-7be5be79",
    "densenet": "densenet121-a639ec97 densenet161-8d451a50 densenet169-b2777c0a"
    " densenet201-c1103571",
    "googlenet": "googlenet-1378be20",
    "inception": "inception_v3_google-0cc3c7bd",
    "mobilenet": "mobilenet_v2-b0353104",
    "mobilenetv2": "mobilenet_v2-b0353104",
    "resnet": "resnet18-f37072fd resnet34-b627a593 resnet50-0676ba61 resnet101-63fe2227"
    " resnet152-394f9c45 resnext50_32x4d-7cdf4587 resnext101_32x8d-8ba56ff5"
    " wide_resnet50_2-95faca4d wide_resnet101_2-32ee1156",
    "squeezenet": "squeezenet1_0-b66bff10 squeezenet1_1-b8a52dc0",
    "vgg": "vgg11-8a719046 vgg13-19584684 vgg16-397923af vgg19-dcbb9e9d vgg11_bn-6002323d"
    " vgg13_bn-abd245e5 vgg16_bn-6c64b313 vgg19_bn-c79401a0",
}
DOWNLOAD = "torch.hub.load_state_dict_from_url"


def urls(module: str) -> Helper:
    """Plain addresses, so that the module of helpers never has to import torchvision."""
    name = f"{module.upper()}_URLS"
    rows = [
        f'    "{file.partition("-")[0]}": "https://download.pytorch.org/models/{file}.pth",\n'
        for file in WEIGHTS[module].split()
    ]
    return Helper(name, f"{name} = {{\n{''.join(rows)}}}", ())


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
    "datasets.cifar.download_url": "datasets.utils.download_url",
    "datasets.mnist.download_url": "datasets.utils.download_url",
    "models.mobilenet._make_divisible": "models._utils._make_divisible",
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
