"""Targeted and untargeted iterative attacks on a small classifier."""

import torch
from attacks import AttackIterative
from probing import fill, numbers, show
from torch import nn

model = fill(nn.Sequential(nn.Conv2d(3, 4, 3), nn.Tanh(), nn.Conv2d(4, 5, 2)), scale=0.7)
for targeted, norm in (True, float("inf")), (False, 2):
    images = 0.8 * numbers("images", 2, 3, 4, 4)
    attack = AttackIterative(targeted=targeted, max_epsilon=60, norm=norm, num_steps=4, cuda=False)
    result = attack.run(lambda x: model(x).view(2, 5), images.clone(), torch.tensor([1, 4]))
    show("change", torch.from_numpy(result) - images.permute(0, 2, 3, 1))
