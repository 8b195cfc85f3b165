"""An inverse autoregressive flow and a deep sigmoidal flow."""

import numpy as np
import torch
from probing import fill, given, numbers, show, step
from torchkit import flows

for kind in flows.IAF, flows.IAF_DSF:
    np.random.seed(0)
    flow = fill(kind(3, 6, 2, 2, fixed_order=True), 0.8)
    points = given("points", 4, 3)
    moved, volume, _ = flow((points, torch.zeros(4), numbers("context", 4, 2)))
    show("moved", moved)
    step("volume", volume, points)
