"""Zero the weakest filters of a ResNet-20, then run the repository's validation loop."""

import io
import sys
from contextlib import redirect_stdout

from probing import fill, integers, numbers, stub
from torch import nn

stub(
    "torchvision",
    "torchvision.transforms",
    "torchvision.datasets",
    "matplotlib",
    "matplotlib.pyplot",
)
sys.argv[1:] = [
    "data",
    "--dataset",
    "cifar10",
    "--arch",
    "resnet20",
    "--ngpu",
    "0",
    "--layer_begin",
    "0",
    "--layer_end",
    "54",
    "--layer_inter",
    "3",
]
import pruning_cifar10_resnet as pruning  # noqa: E402

with redirect_stdout(io.StringIO()):
    model = fill(pruning.models.resnet20(10))
    mask = pruning.Mask(model)
    mask.init_length()
    mask.init_mask(0.7)
    mask.do_mask()
mask.if_zero()
batches = [(numbers("images", 6, 3, 32, 32), integers("labels", 10, 6))]
print(
    [
        float(value)
        for value in pruning.validate(batches, model, nn.CrossEntropyLoss(), io.StringIO())
    ]
)
