"""A gated ResNet with fixed Gumbel noise: scores, gates, and the gates' gradient."""

import torch
from convnet_aig import BasicBlock, ResNet_cifar
from probing import DEVICE, fill, numbers, show, step

model = fill(ResNet_cifar(BasicBlock, [2, 2, 2])).to(DEVICE)
torch.Tensor.uniform_ = lambda tensor: tensor.copy_(numbers("noise", *tensor.shape).abs())
scores, gates = model(numbers("images", 4, 3, 32, 32).to(DEVICE))
show("gates", torch.cat(gates))
step("scores", scores, next(model.layer3.children()).fc2.weight)
