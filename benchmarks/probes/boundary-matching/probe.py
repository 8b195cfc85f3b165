"""The proposal network's confidence maps and its three losses."""

import numpy as np
from loss_function import bmn_loss_func, get_mask
from models import BMN
from probing import DEVICE, fill, given, numbers, step

np.random.seed(0)
sizes = {
    "temporal_scale": 6,
    "prop_boundary_ratio": 0.5,
    "num_sample": 2,
    "num_sample_perbin": 2,
    "feat_dim": 4,
}
model = fill(BMN(sizes), 0.1).to(DEVICE)
truth = [
    numbers(name, *shape).abs().to(DEVICE)
    for name, shape in [("iou", (2, 6, 6)), ("start", (2, 6)), ("end", (2, 6))]
]
total, *parts = bmn_loss_func(*model(given("video", 2, 4, 6)), *truth, get_mask(6).to(DEVICE))
print(*map(float, parts))
step("total", total, model.x_1d_b[0].weight)
