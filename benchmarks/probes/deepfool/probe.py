"""The smallest perturbation that changes a label."""

import contextlib
import io
import sys

import torch
from probing import fill, numbers, show

sys.path.insert(0, "Python")
from deepfool import deepfool

net = fill(torch.nn.Sequential(torch.nn.Conv2d(1, 3, 3)), 1.0)
net.forward = lambda images: net[0](images).view(1, 3)
with contextlib.redirect_stdout(io.StringIO()):
    _, steps, before, after, image = deepfool(numbers("image", 1, 3, 3), net, 3)
print("steps", steps, "from", before, "to", after)
show("image", image)
