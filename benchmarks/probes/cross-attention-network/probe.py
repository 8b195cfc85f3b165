"""Cross attention between two classes and two queries, and the dense classification loss."""

import sys

import torch
from probing import DEVICE, fill, given, show, step
from torchFewShot.losses import CrossEntropyLoss

sys.path.insert(0, "torchFewShot/models")
from cam import CAM

attention = fill(CAM(), 0.8).to(DEVICE)
classes, queries = attention(given("classes", 1, 2, 4, 6, 6), given("queries", 1, 2, 4, 6, 6))
scores = (classes.mean(5, keepdim=True).mean(4, keepdim=True) * queries).sum(3)[0]
show("scores", scores)
step("loss", CrossEntropyLoss()(scores, torch.tensor([1, 0]).to(DEVICE)), attention.conv2.weight)
