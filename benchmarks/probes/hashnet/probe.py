"""Both weighted pairwise losses on hash codes with multiple labels."""

import sys

import torch
from probing import fill, numbers, show
from torch import nn

sys.path.insert(0, "pytorch/src")
from loss import pairwise_loss, pairwise_loss_updated

mps = hasattr(torch.backends, "mps") and torch.backends.mps.is_available()
device = "cuda" if torch.cuda.is_available() else "mps" if mps else "cpu"
head = fill(nn.Linear(4, 6), scale=1.0).to(device)
codes = [torch.tanh(head(numbers(name, 5, 4).to(device))) for name in ("left", "right")]
labels = [(numbers(name, 5, 3) > 0).long().to(device) for name in ("tags", "other tags")]
first = pairwise_loss(*codes, *labels, sigmoid_param=2.0, l_threshold=2.0, class_num=3.0)
second = pairwise_loss_updated(*codes, *labels)
(first + second).backward()
show("loss", first)
show("updated loss", second)
show("grad", head.weight.grad)
