"""Three Deep Frank-Wolfe steps on the multi-class hinge loss."""

import torch
from dfw import DFW
from dfw.losses import MultiClassHingeLoss
from probing import fill, numbers, show
from torch import nn

net, criterion = fill(nn.Linear(4, 3), scale=1.0), MultiClassHingeLoss()
optimizer = DFW(net.parameters(), eta=2.0, momentum=0.9, weight_decay=0.01)
for step in range(3):
    optimizer.zero_grad()
    loss = criterion(net(numbers(f"batch {step}", 3, 4)), torch.arange(3))
    loss.backward()
    optimizer.step(loss.item)
    show("loss", loss)
    show("weights", net.weight)
