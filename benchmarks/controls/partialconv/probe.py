"""A partial convolution over an image with holes."""

import sys

from probing import fill, numbers, show

sys.path.insert(0, "models")
from partialconv2d import PartialConv2d

layer = fill(PartialConv2d(2, 3, 3, padding=1, multi_channel=True, return_mask=True))
output, mask = layer(numbers("images", 2, 2, 5, 5), (numbers("holes", 2, 2, 5, 5) > 0.7).float())
(output * numbers("upstream", 2, 3, 5, 5)).sum().backward()
show("output", output)
show("mask", mask)
show("grad", layer.weight.grad)
