"""Sparsemax attention over sequences of different lengths."""

import sys

import torch
from probing import numbers, show, stub

stub("torchsparseattn.fused", "torchsparseattn.oscar")
sys.path.insert(0, "pytorch")
from torchsparseattn import Sparsemax  # noqa: E402

scores = numbers("scores", 3, 5).requires_grad_()
weights = Sparsemax()(scores, torch.tensor([5, 3, 4]))
(weights * numbers("upstream", 3, 5)).sum().backward()
print("attended", (weights > 0).sum(1).tolist())
show("weights", weights)
show("grad", scores.grad)
