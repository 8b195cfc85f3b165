"""The repository's training loop, with its edge and normal losses, on an up-projection block."""

import sys

import torch
from probing import DEVICE, fill, numbers, show, stub
from torch import nn

stub("loaddata", "torchvision", "torchvision.models", "matplotlib", "matplotlib.pyplot", "PIL")
sys.path.append("models")
import train  # noqa: E402
from models.modules import _UpProjection  # noqa: E402

block = fill(_UpProjection(3, 1), 0.8).to(DEVICE)
block.bn2.bias.data.fill_(2)
model = nn.Sequential(block)
model.forward = lambda images: block(images, [8, 10])
batches = [
    {"image": numbers(name, 2, 3, 4, 5), "depth": numbers(name, 2, 1, 8, 10) + 2} for name in "ab"
]
console, sys.stdout = sys.stdout, sys.stderr
train.train(batches, model, torch.optim.SGD(model.parameters(), 0.1), 0)
sys.stdout = console
show("weights", block.conv2.weight)
show("depth", model(batches[0]["image"].to(DEVICE)))
