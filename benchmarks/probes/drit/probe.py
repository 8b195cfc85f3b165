"""Encode the content of two images with fixed noise, and translate one with an attribute code."""

import sys

import torch
from probing import DEVICE, fill, numbers, show, step

sys.path.insert(0, "src")
import networks

encoder, generator = (
    fill(net, 0.05).to(DEVICE) for net in (networks.E_content(3, 3), networks.G_concat(3, 3, 4))
)
torch.randn = lambda shape, **where: numbers("noise", *shape).to(**where)
content, other = encoder(*(numbers(name, 1, 3, 16, 16).to(DEVICE) for name in "ab"))
show("content", other)
step(
    "translated",
    generator.forward_b(content, numbers("code", 1, 4).to(DEVICE)),
    generator.decB4[0].weight,
)
