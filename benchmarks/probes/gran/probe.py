"""Attentive message passing, and the discrepancy between degree histograms used to evaluate."""

import numpy as np
from probing import DEVICE, fill, integers, numbers, step, stub

stub("pyemd", "networkx")
from model.gran_mixture_bernoulli import GNN  # noqa: E402
from utils.dist_helper import compute_mmd, gaussian, gaussian_tv  # noqa: E402

gnn = fill(GNN(4, 4, 2, num_prop=2, num_layer=2, att_hidden_dim=4), 0.8).to(DEVICE)
nodes, features = numbers("nodes", 5, 4).to(DEVICE), numbers("edge features", 8, 2).to(DEVICE)
step("states", gnn(nodes, integers("edges", 5, 8, 2), features), next(gnn.parameters()))
real = [np.bincount(integers(f"real {i}", 4, 9).tolist()) for i in range(3)]
sampled = [np.bincount(integers(f"sampled {i}", 6, 9).tolist()) for i in range(3)]
for kernel in gaussian, gaussian_tv:
    print(f"{compute_mmd(real, sampled, kernel=kernel):.6f}")
