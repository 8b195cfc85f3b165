"""The region mutual information loss behind a convolution."""

import sys

from probing import DEVICE, fill, integers, numbers, step
from torch import nn

sys.modules["RMI"] = type(sys)("RMI")
sys.modules["RMI"].__path__ = ["."]
from RMI.losses.rmi.rmi import RMILoss  # noqa: E402

net = fill(nn.Conv2d(2, 3, 1), 2.0).to(DEVICE)
loss = RMILoss(num_classes=3, rmi_radius=2, rmi_pool_way=1, rmi_pool_size=2, rmi_pool_stride=2)
step(
    "loss",
    loss(net(numbers("images", 2, 2, 12, 12).to(DEVICE)), integers("labels", 3, 2, 12, 12)),
    net.weight,
)
