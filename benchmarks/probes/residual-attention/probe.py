"""Two bottleneck blocks, the first of which widens and strides."""

import sys

from probing import fill, numbers, show
from torch import nn

sys.path.insert(0, "Residual-Attention-Network")
from model.basic_layers import ResidualBlock

net = fill(nn.Sequential(ResidualBlock(4, 12, 2), ResidualBlock(12, 12)), scale=0.8)
features = net(numbers("images", 2, 4, 6, 6))
(features * numbers("upstream", 2, 12, 3, 3)).sum().backward()
show("features", features)
show("grad first", net[0].conv1.weight.grad)
show("grad last", net[1].conv3.weight.grad)
