"""The fusion loss on one pose with depth labels and one with only the bone-length prior."""

import sys

import torch
from probing import fill, numbers, show
from torch import nn

sys.path.insert(0, "src/lib")
from models.losses import FusionLoss

head = fill(nn.Conv2d(3, 16, 1), scale=1.0)
depths = head(numbers("features", 2, 3, 4, 4))
labelled = torch.stack([torch.ones(16), torch.zeros(16)])
cells = (torch.arange(32) * 37 % 256).view(2, 16)
target = torch.stack([numbers("depth", 16, 1), torch.ones(16, 1)])
criterion = FusionLoss(torch.device("cpu"), 0.1, 2.0)
loss = criterion(depths, labelled, cells, target, numbers("joints", 2, 16, 2))
loss.backward()
show("loss", loss)
show("grad", head.weight.grad)
