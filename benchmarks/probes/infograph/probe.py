"""The local-global mutual information loss and the adjacency loss on two small graphs."""

import sys

import torch
from probing import DEVICE, given, step

sys.path.insert(0, "unsupervised")
from losses import adj_loss_, local_global_loss_

nodes, graphs = given("nodes", 5, 4), given("graphs", 2, 4)
edges, owner = (
    torch.tensor([[0, 1, 3], [1, 2, 4]]).to(DEVICE),
    torch.tensor([0, 0, 0, 1, 1]).to(DEVICE),
)
step("mutual information", local_global_loss_(nodes, graphs, edges, owner, "JSD"), graphs)
step("adjacency", adj_loss_(nodes, graphs, edges, owner), nodes)
