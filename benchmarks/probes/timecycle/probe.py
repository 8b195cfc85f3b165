"""Crop a patch of features with a predicted affine transform, as the tracker does."""

import torch
from probing import fill, numbers, show, stub
from torch import nn

stub("skimage", "pandas", "cv2", "matplotlib", "matplotlib.pyplot", "scipy.misc")
stub("torchvision", "torchvision.transforms", "torchvision.transforms.functional")
from geotnf.transformation import GeometricTnfAffine  # noqa: E402

mps = hasattr(torch.backends, "mps") and torch.backends.mps.is_available()
device = "cuda" if torch.cuda.is_available() else "mps" if mps else "cpu"
locate = fill(nn.Linear(4, 6), scale=0.15).to(device)
theta = locate(numbers("match", 2, 4).to(device)) + torch.tensor([0.6, 0, 0, 0, 0.6, 0]).to(device)
features = numbers("features", 2, 3, 7, 8).to(device).requires_grad_()
patch = GeometricTnfAffine(out_h=4, out_w=5)(features, theta.view(2, 2, 3))
(patch * numbers("upstream", 2, 3, 4, 5).to(device)).sum().backward()
show("patch", patch)
show("grad features", features.grad)
show("grad transform", locate.weight.grad)
