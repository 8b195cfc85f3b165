"""Solve an episode's ridge regression both ways, and differentiate the queries' scores."""

import torch
from probing import DEVICE, fill, numbers, step, stub

stub("torchvision", "torchvision.transforms", "torchnet", "torchnet.dataset", "torchnet.transform")
stub("tqdm", "PIL", "matplotlib", "matplotlib.pyplot")
from fewshots.models.r2d2 import RRNet  # noqa: E402

encoder = fill(torch.nn.Linear(5, 4), 1.0)
model = RRNet(encoder, False, 4, True, 0.5, 2.0, 1, 1, 1, True).to(DEVICE)
support, queries = numbers("support", 6, 5).to(DEVICE), numbers("queries", 3, 5).to(DEVICE)
labels = torch.eye(3)[[0, 0, 1, 1, 2, 2]].to(DEVICE)
for solve, size in (model.rr_standard, 4), (model.rr_woodbury, 6):
    weights = solve(encoder(support), 3, 2, torch.eye(size).to(DEVICE), labels, True)
    step(solve.__name__, model.adjust(encoder(queries) @ weights), encoder.weight)
