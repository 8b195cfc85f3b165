"""A PyramidNet in training, with fixed draws that drop every branch, and then in evaluation."""

import torch
from models.shake_pyramidnet import ShakePyramidNet
from probing import DEVICE, fill, numbers, show, step

model = fill(ShakePyramidNet(depth=8, alpha=6, label=4)).to(DEVICE)
torch.Tensor.bernoulli_ = lambda tensor, chance: tensor.zero_()
torch.Tensor.uniform_ = lambda tensor, low, high: tensor.copy_(
    low + (high - low) * numbers("noise", *tensor.shape).abs()
)
images = numbers("images", 3, 3, 32, 32).to(DEVICE)
step("training", model(images), model.c_in.weight)
show("evaluation", model.eval()(images))
