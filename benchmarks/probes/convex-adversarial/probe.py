"""The examples' loops: provably robust training of a perceptron, then both evaluations."""

import io
import sys

import torch
from probing import DEVICE, fill, integers, numbers, show, stub
from torch import nn

sys.path.insert(0, "examples")
stub("torchvision", "torchvision.transforms", "torchvision.datasets")
import trainer  # noqa: E402

model = fill(nn.Sequential(nn.Linear(4, 8), nn.ReLU(), nn.Linear(8, 3)), 0.8).to(DEVICE)
batches = [(numbers(f"x{i}", 5, 4), integers(f"y{i}", 3, 5).cpu()) for i in range(2)]
log = io.StringIO()
trainer.train_robust(batches, model, torch.optim.SGD(model.parameters(), lr=0.1), 0.1, 0, log, 0)
trainer.evaluate_robust(batches, model, 0.1, 0, log, 0)
print(log.getvalue(), end="")
trainer.evaluate_baseline(batches, model, 0, io.StringIO(), 0)
show("weights", model[0].weight)
