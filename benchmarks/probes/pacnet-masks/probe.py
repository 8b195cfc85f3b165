"""Pixel-adaptive layers on sparse input: each returns a mask, which the next one takes."""

import pac
import torch
from probing import fill, numbers, show

image = numbers("image", 2, 3, 7, 8).requires_grad_()
guide = numbers("guide", 2, 2, 7, 8).requires_grad_()
known = (numbers("known", 2, 1, 7, 8) > 0.7).float()

conv = fill(pac.PacConv2d(3, 4, 3, padding=1))
pool = pac.PacPool2d(3, stride=2, padding=1, normalize_kernel=True)

features, reached = conv(image, guide, mask=known)
pooled, still_reached = pool(features, guide, mask=reached[:, :, 0, 0])
show("features", features)
show("mask after conv", reached)
show("pooled", pooled)
show("mask after pool", still_reached)

torch.sum(
    pooled * numbers("upstream", *pooled.shape) * still_reached[:, :, 0, 0].float()
).backward()
show("grad image", image.grad)
show("grad guide", guide.grad)
show("grad weight", conv.weight.grad)
