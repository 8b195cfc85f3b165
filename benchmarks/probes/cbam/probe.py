"""The repository's training loop on a small network with a CBAM block."""

import io
from argparse import Namespace
from contextlib import redirect_stdout

import torch
from probing import DEVICE, fill, integers, numbers, show, stub
from torch import nn

stub("torchvision", "torchvision.transforms", "torchvision.datasets", "torchvision.models", "PIL")
import train_imagenet  # noqa: E402
from MODELS.cbam import CBAM, Flatten  # noqa: E402

train_imagenet.args = Namespace(print_freq=1)
model = fill(nn.Sequential(nn.Conv2d(3, 8, 3), CBAM(8, 2), Flatten(), nn.Linear(128, 7)), 0.5).to(
    DEVICE
)
batches = [(numbers(name, 4, 3, 6, 6).to(DEVICE), integers(name, 7, 4).cpu()) for name in "ab"]
with redirect_stdout(io.StringIO()) as log:
    train_imagenet.train(
        batches, model, nn.CrossEntropyLoss(), torch.optim.SGD(model.parameters(), 0.1), 0
    )
print([line.split("\t")[3:] for line in log.getvalue().splitlines()])
show("weights", model[0].weight)
