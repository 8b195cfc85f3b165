"""Weigh two digit tasks by the minimum-norm combination of their gradients, with fixed dropout."""

import sys

import torch
from probing import DEVICE, fill, integers, numbers, show
from torch import nn

sys.path.insert(0, "multi_task")
from min_norm_solvers import MinNormSolver
from models.multi_lenet import MultiLeNetO, MultiLeNetR

encoder = fill(MultiLeNetR(), 0.2).to(DEVICE)
torch.bernoulli = lambda chances: (numbers("kept", *chances.shape) > 0).to(chances)
shared, _ = encoder(numbers("images", 4, 1, 28, 28).to(DEVICE), None)
gradients = []
for task, scale in ("left", 0.2), ("right", 0.3):
    scores, _ = fill(MultiLeNetO(), scale).to(DEVICE)(shared, None)
    loss = nn.functional.nll_loss(scores, integers(task, 10, 4))
    gradients.append(torch.autograd.grad(loss, shared))
    show(task, loss)
weights, norm = MinNormSolver.find_min_norm_element(gradients)
print(weights.tolist(), float(norm))
