"""Classify two graphs, with sums over torch.sparse.FloatTensor adjacency and pooling matrices."""

from types import SimpleNamespace

import torch
from models.graphcnn import GraphCNN
from probing import fill, numbers, step


def ring(size):
    nodes = torch.arange(size)
    edges = torch.stack([nodes, (nodes + 1) % size])
    features = numbers(f"ring {size}", size, 3)
    return SimpleNamespace(
        g=range(size), edge_mat=torch.cat([edges, edges.flip(0)], 1), node_features=features
    )


for learn_eps, pooling in (True, "sum"), (False, "average"):
    model = fill(
        GraphCNN(3, 2, 3, 5, 2, 0.0, learn_eps, pooling, pooling, torch.device("cpu")), 0.8
    )
    step(pooling, model([ring(4), ring(6)]), model.mlps[0].linears[0].weight)
