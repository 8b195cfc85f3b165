"""Warp images onto a canvas with a thin-plate spline, and differentiate by its control points."""

import itertools

import torch
from grid_sample import grid_sample
from probing import numbers, show
from tps_grid_gen import TPSGridGen

targets = torch.Tensor(list(itertools.product([-0.9, 0, 0.9], repeat=2)))
sources = (targets + 0.2 * numbers("shift", 2, 9, 2)).requires_grad_()
grid = TPSGridGen(5, 6, targets)(sources).view(2, 5, 6, 2)
warped = grid_sample(numbers("images", 2, 1, 5, 6), grid, torch.ones(2, 1, 5, 6))
warped.sum().backward()
show("warped", warped)
show("grad", sources.grad)
