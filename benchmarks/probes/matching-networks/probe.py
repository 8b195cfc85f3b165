"""A matching network's episode, with and without full context."""

import torch
from models.MatchingNetwork import MatchingNetwork
from probing import DEVICE, fill, given, integers, step

support, target = given("support", 2, 3, 1, 16, 16), given("target", 2, 1, 1, 16, 16)
episode = support, torch.eye(3).repeat(2, 1, 1).to(DEVICE), target, integers("labels", 3, 2, 1)
net = fill(MatchingNetwork(0.0, 2, image_size=16), 0.2).to(DEVICE)
step("loss", net(*episode)[1], target)
print(
    "in context",
    list(MatchingNetwork(0.0, 2, fce=True, image_size=16).to(DEVICE)(*episode)[1].shape),
)
