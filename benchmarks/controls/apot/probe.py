"""A convolution with additive powers-of-two weights and activations."""

import sys

from probing import numbers, show, step

sys.path.insert(0, "CIFAR10")
from models.quant_layer import QuantConv2d

layer = QuantConv2d(2, 3, 3)
layer.weight.data.copy_(numbers("weights", 3, 2, 3, 3))
step("output", layer(numbers("images", 2, 2, 5, 5).abs() * 9), layer.weight)
show("clipping grad", layer.act_alpha.grad)
