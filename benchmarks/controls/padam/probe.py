"""Three steps of partially adaptive momentum with weight decay."""

import torch
from Padam import Padam
from probing import fill, numbers, show
from torch import nn

net = fill(nn.Linear(4, 3), scale=1.0)
optimizer = Padam(net.parameters(), lr=0.1, weight_decay=0.01, partial=0.125)
for step in range(3):
    optimizer.zero_grad()
    nn.functional.cross_entropy(net(numbers(f"batch {step}", 3, 4)), torch.arange(3)).backward()
    optimizer.step()
    show("weights", net.weight)
