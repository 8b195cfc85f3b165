"""The likelihood of two images under a small flow, with fixed noise, and the inverse."""

import torch
from models import RealNVP, RealNVPLoss
from probing import fill, numbers, show, step

torch.rand_like = lambda tensor: numbers("noise", *tensor.shape).abs()
model = fill(RealNVP(num_scales=2, in_channels=3, mid_channels=4, num_blocks=1))
latent, volume = model(numbers("images", 2, 3, 8, 8).abs())
show("latent", latent)
step("loss", RealNVPLoss()(latent, volume), next(model.parameters()))
show("inverse", model(latent, reverse=True)[0])
