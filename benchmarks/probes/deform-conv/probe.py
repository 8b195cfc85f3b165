"""A deformable convolution's sampling, twice, so that its cached grid is used."""

from probing import DEVICE, fill, given, step
from torch_deform_conv.layers import ConvOffset2D

layer = fill(ConvOffset2D(2)).to(DEVICE)
for label in "first", "cached":
    step(label, layer(given(label, 2, 2, 5, 5)), layer.weight)
