"""Prune half of each layer, retrain for a step, and free the rest for a second task."""

import sys
from types import SimpleNamespace

import torch
from probing import DEVICE, fill, numbers, show
from torch import nn

sys.path.insert(0, "src")
from prune import SparsePruner

shared = fill(nn.Sequential(nn.Linear(4, 6), nn.Tanh(), nn.Linear(6, 4))).to(DEVICE)
masks = {index: torch.ones_like(shared[index - 1].weight).byte() for index in (1, 3)}
pruner = SparsePruner(SimpleNamespace(shared=shared), 0.5, masks, False, False)
pruner.prune()
shared(numbers("inputs", 3, 4).to(DEVICE)).pow(2).sum().backward()
pruner.make_grads_zero()
torch.optim.SGD(shared.parameters(), 0.1).step()
pruner.make_pruned_zero()
show("weights", shared[0].weight)
pruner.make_finetuning_mask()
show("mask", pruner.current_masks[3])
