"""Glow with LU-factorized convolutions from a fixed start: likelihood, and the way back."""

import torch
from probing import fill, given, numbers, show, step, stub
from torch import nn

stub("torchvision", "torchvision.transforms", "torchvision.utils", "torchvision.datasets")
stub("tensorboardX", "datasets.celeba")
from glow import Glow  # noqa: E402

torch.randn = lambda *shape, **where: numbers("rotation", *shape).to(**where)
model = Glow(4, 1, 1, (1, 8, 8), lu_factorize=True)
for layer in model.modules():
    if isinstance(layer, nn.Conv2d):
        fill(layer, 0.1)
images = given("images", 4, 1, 8, 8)
step("likelihood", model.log_prob(images.abs(), bits_per_pixel=True), images)
latents, _ = model(images.abs())
show("latent", latents[-1])
show("inverse", model.inverse(latents)[0])
