"""Extract features and warp them by a flow. The compiled correlation layer is not called."""

import sys

import torch
from probing import fill, numbers, show, stub

sys.path.insert(0, "PyTorch")
stub("correlation_package", "correlation_package.modules", "correlation_package.modules.corr")
from models.PWCNet import PWCDCNet  # noqa: E402

mps = hasattr(torch.backends, "mps") and torch.backends.mps.is_available()
device = "cuda" if torch.cuda.is_available() else "mps" if mps else "cpu"
net = PWCDCNet()
fill(net.conv1a)
net = net.to(device)
flow = (1.5 * numbers("flow", 2, 2, 6, 8)).to(device).requires_grad_()
warped = net.warp(net.conv1a(numbers("images", 2, 3, 12, 16).to(device)), flow)
(warped * numbers("upstream", *warped.shape).to(device)).sum().backward()
show("warped", warped)
show("grad flow", flow.grad)
show("grad features", net.conv1a[0].weight.grad)
