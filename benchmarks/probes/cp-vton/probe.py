"""The geometric matching head: correlate two feature maps and regress a thin-plate spline."""

import torch
from probing import fill, numbers, show, stub
from torch import nn

stub("torchvision")
import networks  # noqa: E402

device = "cuda" if torch.cuda.is_available() else "cpu"
cuda = device == "cuda"
norm = networks.FeatureL2Norm()
person, cloth = (norm(numbers(name, 2, 4, 16, 12).to(device)) for name in ("person", "cloth"))
regression = fill(networks.FeatureRegression(192, 18, use_cuda=cuda), scale=0.05).eval()
for layer in regression.modules():
    if isinstance(layer, nn.BatchNorm2d):
        layer.weight.data += 0.5
theta = regression(networks.FeatureCorrelation()(person, cloth))
grid = networks.TpsGridGen(8, 6, grid_size=3, use_cuda=cuda)(theta)
(grid * numbers("upstream", 2, 8, 6, 2).to(device)).sum().backward()
show("theta", theta)
show("grid", grid)
show("grad", regression.linear.weight.grad)
