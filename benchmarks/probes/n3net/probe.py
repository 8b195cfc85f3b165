"""Aggregate neighbours by index, forward and backward, and clamp probabilities."""

import sys

import torch
from probing import numbers, show, stub

stub("pyinn", "matmul_cuda")
sys.path.insert(0, "src_denoising")
import ops  # noqa: E402

device = "cuda" if torch.cuda.is_available() else "cpu"
patches = numbers("patches", 2, 5, 3).to(device).requires_grad_()
weights = numbers("weights", 2, 4, 2, 2).to(device).requires_grad_()
neighbours = (numbers("neighbours", 2, 4, 2) * 2.4 + 2.5).long().to(device)
aggregated = ops.indexed_matmul_2_efficient(patches, weights, neighbours)
aggregated.pow(2).sum().backward()
show("aggregated", aggregated)
show("grad patches", patches.grad)
show("grad weights", weights.grad)
show("clamped", ops.clamp_probs(numbers("probabilities", 5)))
