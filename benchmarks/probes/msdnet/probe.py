"""The repository's own training and validation loops on two batches."""

import io
import sys
from contextlib import redirect_stdout

import torch
from probing import DEVICE, fill, integers, numbers, stub
from torch import nn

stub("torchvision", "torchvision.transforms", "torchvision.datasets")
sys.argv[1:] = [
    "--data",
    "cifar10",
    "--nBlocks",
    "2",
    "--stepmode",
    "even",
    "--step",
    "2",
    "--base",
    "2",
    "--nChannels",
    "4",
    "--lr",
    "0.01",
]
import main  # noqa: E402

batches = [(numbers(name, 4, 3, 32, 32).to(DEVICE), integers(name, 10, 4).cpu()) for name in "ab"]
with redirect_stdout(io.StringIO()):
    model = fill(main.models.msdnet(main.args)).to(DEVICE)
    optimizer = torch.optim.SGD(model.parameters(), 0.01, momentum=0.9)
    trained = main.train(batches, model, nn.CrossEntropyLoss(), optimizer, 0)
    validated = main.validate(batches, model, nn.CrossEntropyLoss())
print(trained, validated)
