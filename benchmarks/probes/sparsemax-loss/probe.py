"""Sparsemax and its multi-label loss on a linear classifier."""

import sys

import torch
from probing import fill, numbers, show
from torch import nn

sys.path.insert(0, "mnist")
from sparsemax import MultiLabelSparseMaxLoss, Sparsemax

mps = hasattr(torch.backends, "mps") and torch.backends.mps.is_available()
device = "cuda" if torch.cuda.is_available() else "mps" if mps else "cpu"
head = fill(nn.Linear(4, 5), scale=0.8).to(device)
logits = head(numbers("features", 3, 4).to(device))
output, kept, thresholds, support = Sparsemax(1, 5)(logits)
target = torch.eye(5)[torch.tensor([1, 4, 0])].to(device)
loss = MultiLabelSparseMaxLoss(1, 5)(logits, kept, target, output, thresholds, support)
loss.backward()
show("output", output)
show("loss", loss)
show("grad", head.weight.grad)
