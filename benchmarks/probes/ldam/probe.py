"""The label-distribution-aware margin loss and the focal loss behind a linear layer."""

import torch
from losses import FocalLoss, LDAMLoss
from probing import DEVICE, fill, integers, numbers, step
from torch import nn

net = fill(nn.Linear(5, 4)).to(DEVICE)
features, labels = numbers("features", 6, 5).to(DEVICE), integers("labels", 4, 6)
weights = torch.tensor([0.2, 0.5, 1.1, 2.2]).to(DEVICE)
step("margin", LDAMLoss([500, 120, 30, 5], weight=weights)(net(features), labels), net.weight)
step("focal", FocalLoss(weights, gamma=1)(net(features), labels), net.weight)
