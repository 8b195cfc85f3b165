"""Nearest-neighbour quantisation with its straight-through and codebook gradients."""

from probing import fill, numbers, show
from vq_vae.nearest_embed import NearestEmbed

codebook = fill(NearestEmbed(5, 3), scale=1.0)
latents = numbers("latents", 2, 3, 2, 2).requires_grad_()
quantised, codes = codebook(latents)
(quantised * numbers("upstream", 2, 3, 2, 2)).sum().backward()
print("codes", codes.tolist())
show("grad latents", latents.grad)
show("grad codebook", codebook.weight.grad)
