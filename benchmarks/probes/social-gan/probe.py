"""Predict trajectories with both kinds of pooling."""

import torch
from probing import DEVICE, fill, given, step
from sgan.models import TrajectoryGenerator

scenes, path = torch.tensor([[0, 2], [2, 5]]).to(DEVICE), given("path", 3, 5, 2)
for pooling in "pool_net", "spool":
    options = {"noise_dim": (2,), "pooling_type": pooling, "bottleneck_dim": 4, "batch_norm": False}
    net = fill(TrajectoryGenerator(3, 2, 4, 4, 4, 8, grid_size=2, **options)).to(DEVICE)
    step(pooling, net(path, path * 0.5, scenes, given("noise", 5, 2)), path)
print("sampled", list(net(path, path, scenes).shape))
