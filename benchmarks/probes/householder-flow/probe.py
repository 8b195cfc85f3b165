"""A VAE with two Householder flows and fixed noise: a reconstruction, and the lower bound."""

from argparse import Namespace

import torch
from probing import fill, integers, numbers, step, stub

stub("matplotlib", "matplotlib.pyplot", "matplotlib.gridspec")
from models.VAE_HF import VAE  # noqa: E402

model = fill(VAE(Namespace(input_size=[1, 2, 3], z1_size=4, number_of_flows=2, cuda=False)), 0.15)
torch.Tensor.normal_ = lambda tensor: tensor.copy_(numbers("noise", *tensor.shape))
images = integers("images", 2, 500, 6).float()
step("reconstruction", model(images[:3])[0], model.v_layers[1].weight)
print(float(model.calculate_lower_bound(images)))
