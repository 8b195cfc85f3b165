"""A training step of the shallowest wide ResNet."""

import torch
from networks import Wide_ResNet
from probing import fill, numbers, show
from torch import nn

net = fill(Wide_ResNet(10, 1, 0.0, 4))
logits = net(numbers("images", 3, 3, 32, 32))
nn.functional.cross_entropy(logits, torch.tensor([1, 0, 3])).backward()
show("logits", logits)
show("grad classifier", net.linear.weight.grad)
show("grad last norm", net.bn1.weight.grad)
