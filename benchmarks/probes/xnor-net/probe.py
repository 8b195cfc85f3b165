"""Two training steps on a short stack of the CIFAR-10 model's binary layers."""

import sys

import torch
from probing import fill, numbers, show
from torch import nn

sys.path.insert(0, "CIFAR_10")
from models.nin import BinConv2d
from util import BinOp

model = nn.Sequential(
    nn.Conv2d(3, 6, 3),
    BinConv2d(6, 5, kernel_size=3, stride=1, padding=1),
    BinConv2d(5, 5, kernel_size=1, stride=1, padding=0),
    nn.Conv2d(5, 4, 4),
)
fill(model, scale=0.9)
binary = BinOp(model)
optimizer = torch.optim.SGD(model.parameters(), lr=0.001)

for step in "first", "second":
    binary.binarization()
    optimizer.zero_grad()
    logits = model(numbers(step, 3, 3, 6, 6)).view(3, 4)
    loss = nn.functional.cross_entropy(logits, torch.tensor([2, 0, 3]))
    loss.backward()
    binary.restore()
    binary.updateBinaryGradWeight()
    optimizer.step()
    show(step + " logits", logits)
    show(step + " grad real layer", model[0].weight.grad)
    show(step + " grad binary layer", model[1].conv.weight.grad)
