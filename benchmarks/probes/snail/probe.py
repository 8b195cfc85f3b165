"""One three-way, one-shot episode for each of two tasks."""

import sys

import torch
from probing import DEVICE, fill, numbers, step

sys.path.insert(0, "src")
from snail import SnailFewShot

model = fill(SnailFewShot(3, 1, "omniglot"), 0.08).to(DEVICE)
labels = torch.eye(3)[[0, 2, 1, 2, 1, 0, 2, 0]].to(DEVICE)
step(
    "scores",
    model(numbers("images", 8, 1, 28, 28).to(DEVICE), labels),
    model.attention1.linear_values.weight,
)
