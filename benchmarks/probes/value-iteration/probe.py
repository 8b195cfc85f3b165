"""A value iteration network on small grid worlds."""

from types import SimpleNamespace

import torch
from probing import fill, numbers, show
from torch import nn
from VIN import VIN

args = SimpleNamespace(imsize=5, ch_i=2, ch_h=4, ch_q=3, k=3)
net = fill(VIN(args), scale=0.5)
rows, columns = torch.tensor([1.0, 4, 2]), torch.tensor([3.0, 0, 2])
logits = net(numbers("grids", 3, 2, 5, 5), rows, columns, args)
nn.functional.cross_entropy(logits, torch.tensor([0, 5, 7])).backward()
show("logits", logits)
show("grad", net.conv_q.weight.grad)
