"""Two runs of a hyperbolic graph convolution, each given a numbered folder as in train.py."""

import os
import tempfile

import torch
from layers.hyp_layers import HyperbolicGraphConvolution
from manifolds import Hyperboloid, PoincareBall
from probing import DEVICE, fill, numbers, step
from utils.train_utils import get_dir_name

links = (numbers("links", 5, 5) > 0).float() + torch.eye(5)
links, curvature = (links / links.sum(1, keepdim=True)).to(DEVICE), torch.ones(1).to(DEVICE)
with tempfile.TemporaryDirectory() as folder:
    for space in PoincareBall(), Hyperboloid():
        print("run", os.path.basename(get_dir_name(os.path.join(folder, "logs"))))
        layer = HyperbolicGraphConvolution(
            space, 4, 3, curvature, curvature, 0.0, torch.tanh, True, False, False
        )
        fill(layer, 0.6).to(DEVICE)
        tangent = space.proj_tan0(numbers("nodes", 5, 4).to(DEVICE) / 2, curvature)
        points = space.proj(space.expmap0(tangent, curvature), curvature)
        step(space.name, layer((points, links))[0], layer.linear.weight)
