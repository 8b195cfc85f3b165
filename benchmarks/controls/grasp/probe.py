"""Prune half of a small network by its gradient flow."""

import io
from contextlib import redirect_stdout

import torch
from probing import DEVICE, fill, numbers, show
from pruner.GraSP import GraSP
from torch import nn

model = fill(nn.Sequential(nn.Linear(4, 6), nn.Tanh(), nn.Linear(6, 2)), 1.0).to(DEVICE)
batches = [(numbers("inputs", 8, 4), torch.arange(8) % 2)]
with redirect_stdout(io.StringIO()):
    masks = GraSP(model, 0.5, batches, DEVICE, 2, 2, T=2, reinit=False)
show("first", masks[model[0]])
show("last", masks[model[2]])
