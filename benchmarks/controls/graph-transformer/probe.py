"""Node classification with two layers of learned meta-paths."""

import torch
from probing import fill, numbers, show, stub

stub("matplotlib")
from model import GTN  # noqa: E402

net = fill(GTN(3, 2, 4, 5, 3, 2, True), scale=1.0)
edges = (numbers("edges", 6, 6, 3) > 0).float()
loss, logits, _ = net(edges, numbers("nodes", 6, 4), torch.tensor([0, 2, 5]), torch.arange(3))
loss.backward()
show("logits", logits)
show("grad", net.weight.grad)
