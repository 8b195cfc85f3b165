"""The kernel discrepancies between source and target features, and the entropy loss."""

import sys

import torch
from probing import fill, numbers, show
from torch import nn

sys.path.insert(0, "pytorch/src")
from loss import DAN, JAN, EntropyLoss

head = fill(nn.Linear(4, 3), scale=1.0)
source, target = head(numbers("source", 4, 4)), head(1 + numbers("target", 4, 4))
joint = JAN([source, source.softmax(1)], [target, target.softmax(1)])
losses = torch.stack([DAN(source, target), joint, EntropyLoss(target.softmax(1))])
losses.sum().backward()
show("losses", losses)
show("grad", head.weight.grad)
