"""A group normal-Jeffreys layer with fixed noise: output, divergence and posterior."""

import torch
from BayesianLayers import LinearGroupNJ
from probing import fill, numbers, show, step

layer = fill(LinearGroupNJ(4, 3, clip_var=0.04), 1.0)
torch.Tensor.normal_ = lambda tensor: tensor.copy_(numbers("noise", *tensor.shape))
layer.clip_variances()
step("output", layer(numbers("inputs", 5, 4)), layer.z_logvar)
step("divergence", layer.kl_divergence(), layer.z_mu)
show("variance", layer.compute_posterior_params()[1])
