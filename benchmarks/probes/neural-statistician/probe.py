"""Three of the model's own training steps on sets of numbers, with fixed noise."""

import sys

import torch
from probing import DEVICE, fill, numbers

sys.path.insert(0, "synthetic")
from synthmodel import Statistician

model = Statistician(2, 5, 1, 3, 2, 6, 2, 4, 2, 6)
fill(model).to(DEVICE)
torch.randn = lambda shape, **where: numbers("noise", *shape).to(**where)
optimizer = torch.optim.SGD(model.parameters(), 0.05)
for name in "abc":
    print(model.step(numbers(name, 2, 5, 1), 0.5, optimizer))
