"""The smoothed average precision of two identities behind a linear embedding."""

import sys

from probing import DEVICE, fill, numbers, step
from torch import nn

sys.path.insert(0, "src")
from Smooth_AP_loss import SmoothAP

net = fill(nn.Linear(5, 4)).to(DEVICE)
embedded = nn.functional.normalize(net(numbers("images", 6, 5).to(DEVICE)))
step("loss", SmoothAP(0.1, 6, 2, 4)(embedded), net.weight)
