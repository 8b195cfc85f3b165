"""The gradient penalty of a small critic, with a fixed mixture."""

import torch
from models.networks import DiscLossWGANGP
from probing import DEVICE, fill, numbers, step
from torch import nn

torch.rand = lambda *shape: numbers("share", *shape).abs()
critic = fill(nn.Sequential(nn.Linear(4, 2), nn.Tanh())).to(DEVICE)
real, fake = (numbers(name, 6, 4).to(DEVICE) for name in ("real", "fake"))
step("penalty", DiscLossWGANGP().calc_gradient_penalty(critic, real, fake), critic[0].weight)
