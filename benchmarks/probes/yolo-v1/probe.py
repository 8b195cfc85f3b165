"""The detection loss on a small head with three objects."""

import torch
from probing import fill, numbers, show
from torch import nn
from yoloLoss import yoloLoss

mps = hasattr(torch.backends, "mps") and torch.backends.mps.is_available()
device = "cuda" if torch.cuda.is_available() else "mps" if mps else "cpu"
head = fill(nn.Linear(5, 30), scale=0.5).to(device)
predicted = torch.sigmoid(head(numbers("features", 2, 3, 3, 5).to(device)))
target = torch.zeros(2, 3, 3, 30)
for image, row, column, label in (0, 0, 1, 3), (0, 2, 2, 7), (1, 1, 0, 12):
    box = torch.cat([0.5 + 0.3 * numbers(f"box {label}", 4), torch.ones(1)])
    target[image, row, column, :10] = box.repeat(2)
    target[image, row, column, 10 + label] = 1
loss = yoloLoss(3, 2, 5, 0.5)(predicted, target.to(device))
loss.backward()
show("loss", loss)
show("grad", head.weight.grad)
