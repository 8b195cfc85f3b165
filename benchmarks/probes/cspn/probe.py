"""Propagate a blurred depth map along learned affinities, forward and backward."""

import torch
from cspn import Affinity_Propagate
from probing import numbers, show

device = "cuda" if torch.cuda.is_available() else "cpu"
guidance = numbers("guidance", 1, 8, 5, 5).to(device).requires_grad_()
sparse = (numbers("sparse", 1, 1, 5, 5) - 0.5).clamp(min=0).to(device)
depth = Affinity_Propagate()(guidance, numbers("depth", 1, 1, 5, 5).to(device), sparse)
depth.sum().backward()
show("depth", depth)
show("grad", guidance.grad)
