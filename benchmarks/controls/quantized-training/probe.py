"""Quantisation and a bipolar ReLU, whose Functions are applied through instances."""

import sys

from probing import DEVICE, fill, given, step
from torch import nn

sys.path.insert(0, "models/modules")
from quantize import quantize
from rnlu import BiReLU

layer = fill(nn.Conv2d(2, 4, 3)).to(DEVICE)
images = given("images", 2, 2, 5, 5)
step("outputs", BiReLU()(layer(quantize(images, 4, -1.0, 1.0))), images)
