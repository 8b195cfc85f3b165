"""A training step of the dense and of the sparse graph attention network."""

import torch
from models import GAT, SpGAT
from probing import fill, numbers, show
from torch.nn import functional

device = "cuda" if torch.cuda.is_available() else "cpu"
links = (numbers("links", 6, 6) > 0.4).float()
adjacency = (links + links.t() + torch.eye(6)).to(device)
labels = torch.tensor([0, 2, 1, 1, 0, 2]).to(device)

for network in GAT, SpGAT:
    model = fill(network(5, 4, 3, dropout=0.0, alpha=0.2, nheads=2), scale=1.0).to(device)
    output = model(numbers("features", 6, 5).to(device), adjacency)
    functional.nll_loss(output, labels).backward()
    show(network.__name__, output)
    show("grad weights", model.attention_0.W.grad)
    show("grad attention", model.attention_1.a.grad)
