"""One level of the ladder, up and down, with fixed noise."""

from argparse import Namespace

import torch
from layers import IAFLayer
from probing import fill, given, numbers, show, step

torch.distributions.Normal.rsample = lambda normal: (
    normal.loc + normal.scale * numbers("noise", *normal.loc.shape)
)
layer = fill(IAFLayer(Namespace(h_size=4, z_size=2, iaf=1, free_bits=0.1), downsample=True))
images = given("images", 2, 4, 8, 8)
output, divergence, _ = layer.down(layer.up(images))
show("output", output)
step("divergence", divergence, images)
