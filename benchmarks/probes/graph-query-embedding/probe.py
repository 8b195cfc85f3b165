"""Encode the nodes of a graph of drugs and proteins from all their neighbours."""

import torch
from netquery.aggregators import MeanAggregator
from netquery.encoders import Encoder
from probing import fill, numbers, show
from torch import nn

tables = {"drug": nn.Embedding(4, 3), "protein": nn.Embedding(4, 3)}
sizes = {"drug": 3, "protein": 3}
relations = {"drug": [("protein", "binds")], "protein": [("drug", "binds")]}
edges = {("drug", "binds", "protein"): {0: [1, 2], 1: [0], 2: [0, 2, 3]}}


def features(nodes, mode):
    return tables[mode](torch.tensor(nodes))


encoder = Encoder(
    features,
    sizes,
    {"drug": 5, "protein": 5},
    relations,
    edges,
    MeanAggregator(features),
    feature_modules=tables,
)
encoded = fill(encoder, scale=1.0)([2, 0, 1], "drug", keep_prob=1.0)
(encoded * numbers("upstream", 5, 3)).sum().backward()
show("encoded", encoded)
show("grad", tables["protein"].weight.grad)
