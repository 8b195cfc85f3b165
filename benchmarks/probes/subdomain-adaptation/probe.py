"""The local maximum mean discrepancy between two domains behind a linear extractor."""

import sys

from probing import DEVICE, fill, integers, numbers, step
from torch import nn

sys.path.insert(0, "UDA/pytorch1.0/DSAN")
from lmmd import LMMD_loss

net = fill(nn.Linear(5, 4), 1.0).to(DEVICE)
source, target = (net(numbers(name, 6, 5).to(DEVICE)) for name in ("source", "target"))
guesses = numbers("guesses", 6, 3).softmax(1).to(DEVICE)
step("loss", LMMD_loss(3).get_loss(source, target, integers("labels", 3, 6), guesses), net.weight)
