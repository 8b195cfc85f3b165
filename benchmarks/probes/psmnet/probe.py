"""Disparity from a stereo pair with the stacked hourglass network, one block to a stage."""

import torch
from models import stackhourglass
from probing import fill, numbers, show

mps = hasattr(torch.backends, "mps") and torch.backends.mps.is_available()
device = "cuda" if torch.cuda.is_available() else "mps" if mps else "cpu"
model = stackhourglass(16)
features = model.feature_extraction
for name in ("layer1", "layer2", "layer3", "layer4"):
    setattr(features, name, getattr(features, name)[0])
for name, parameter in fill(model, scale=0.06).named_parameters():
    if parameter.dim() == 1 and name.endswith("weight"):
        parameter.data.fill_(1)
model.to(device).eval()
left, right = (numbers(name, 1, 3, 256, 256).to(device) for name in ("left", "right"))
with torch.no_grad():
    disparity = model(left, right)
show("disparity", disparity)
show("relief", disparity - disparity.mean())
