"""The smooth top-3 SVM loss."""

import builtins
import sys

import torch
from probing import fill, numbers, show, stub
from torch import nn

stub("future")
sys.modules["future.builtins"] = builtins  # On Python 3 it only repeats the built-in names.
from topk import SmoothTopkSVM  # noqa: E402

head = fill(nn.Linear(4, 8), scale=1.0)
loss = SmoothTopkSVM(8, tau=1.0, k=3)(
    head(numbers("features", 5, 4)), torch.tensor([0, 7, 2, 2, 5])
)
loss.backward()
show("loss", loss)
show("grad", head.weight.grad)
