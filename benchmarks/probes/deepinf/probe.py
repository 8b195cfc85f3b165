"""The batched graph attention network on byte adjacency matrices, as its data set yields them."""

import sys

import numpy as np
import torch
from probing import fill, numbers, show
from torch.nn import functional

sys.path.insert(0, "src")
from gat import BatchGAT

model = BatchGAT(
    numbers("embedding", 9, 3),
    numbers("vertex features", 9, 2),
    True,
    n_units=[2, 4, 2],
    n_heads=[2, 1],
    dropout=0.0,
    instance_normalization=True,
)
fill(model, scale=0.9)
links = (numbers("links", 2, 5, 5).numpy() > 0.2) | np.eye(5, dtype=bool)
vertices = torch.tensor([[0, 3, 8, 5, 1], [2, 7, 4, 6, 3]])
scores = model(numbers("influence", 2, 5, 2), vertices, torch.from_numpy(links.astype("uint8")))
loss = functional.nll_loss(scores[:, -1], torch.tensor([1, 0]))
loss.backward()
show("scores", scores)
show("loss", loss)
show("grad projection", model.layer_stack[0].w.grad)
show("grad attention", model.layer_stack[0].a_dst.grad)
