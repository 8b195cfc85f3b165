"""Name torchvision's weights in place of `pretrained`.

torchvision 0.13 deprecated the flag. `pretrained=True` meant the first published weights, which
for many models are no longer the `DEFAULT` ones.

```diff
-backbone = models.resnet50(pretrained=True)
+backbone = models.resnet50(weights="IMAGENET1K_V1")
```

Only the classification models are changed, and only where they are called by name.
"""

import ast

from torchmigrate.analysis.release_guards import is_guarded
from torchmigrate.analysis.syntax import NOT_LITERAL, argument, literal
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import Code, change_call

codemod = Codemod(__name__, __doc__, Effect.ADVICE, needs="1.12")

BUILDERS = {
    "alexnet": "alexnet",
    "convnext": "convnext_tiny convnext_small convnext_base convnext_large",
    "densenet": "densenet121 densenet161 densenet169 densenet201",
    "efficientnet": " ".join(f"efficientnet_b{size}" for size in range(8)),
    "googlenet": "googlenet",
    "inception": "inception_v3",
    "mnasnet": "mnasnet0_5 mnasnet1_0",
    "mobilenet": "mobilenet_v2 mobilenet_v3_large mobilenet_v3_small",
    "resnet": "resnet18 resnet34 resnet50 resnet101 resnet152 resnext50_32x4d resnext101_32x8d"
    " wide_resnet50_2 wide_resnet101_2",
    "shufflenetv2": "shufflenet_v2_x0_5 shufflenet_v2_x1_0",
    "squeezenet": "squeezenet1_0 squeezenet1_1",
    "vgg": "vgg11 vgg13 vgg16 vgg19 vgg11_bn vgg13_bn vgg16_bn vgg19_bn",
    "vision_transformer": "vit_b_16 vit_b_32 vit_l_16 vit_l_32",
}
NAMES = [
    f"torchvision.models.{owner}{name}"
    for module, names in BUILDERS.items()
    for name in names.split()
    for owner in ("", f"{module}.")
]


@codemod.on_call(*NAMES)
def builder(call: ast.Call) -> Outcomes:
    flag = argument(call, 0, "pretrained")
    if not flag or len(call.args) > 1 or argument(call, None, "weights") or is_guarded(call):
        return
    # By position, it may already be the new `weights`.
    if flag in call.args and type(literal(flag)) is not bool:
        return
    if literal(flag) is NOT_LITERAL:
        weights = Code('"IMAGENET1K_V1" if {flag} else None', flag=flag)
    else:
        weights = Code('"IMAGENET1K_V1"' if literal(flag) else "None")
    edit = change_call(call, drop=[flag], keywords={"weights": weights})
    yield Fix(call, "`pretrained` is deprecated", edit)
