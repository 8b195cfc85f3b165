"""Encode users by attention over the items that they rated."""

import torch
from probing import fill, numbers, show
from torch import nn
from UV_Aggregators import UV_Aggregator
from UV_Encoders import UV_Encoder

users, items, ratings = nn.Embedding(3, 4), nn.Embedding(5, 4), nn.Embedding(3, 4)
history, stars = [[0, 3], [1, 2, 4], [2]], [[2, 0], [1, 1, 2], [0]]
encoder = UV_Encoder(users, 4, history, stars, UV_Aggregator(items, ratings, users, 4))
encoded = fill(encoder, scale=1.0).eval()(torch.tensor([2, 0, 1]))
(encoded * numbers("upstream", 3, 4)).sum().backward()
show("encoded", encoded)
show("grad", items.weight.grad)
