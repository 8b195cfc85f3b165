"""Estimate depth from three views over eight planes, and differentiate the masked loss."""

import torch
from models import MVSNet, mvsnet_loss
from probing import fill, numbers, show
from torch import nn

model = fill(MVSNet(refine=False), scale=0.15)
for layer in model.modules():
    if isinstance(layer, (nn.BatchNorm2d, nn.BatchNorm3d)):
        layer.weight.data += 1
cameras = torch.eye(4).repeat(1, 3, 1, 1)
cameras[:, :, :3, :3] = torch.tensor([[12.0, 0, 7.5], [0, 12, 7.5], [0, 0, 1]])
cameras[:, 1:, :2, 3] = 4 * numbers("baselines", 2, 2)
planes = torch.linspace(2, 5, 8).unsqueeze(0)

depth = model(numbers("views", 1, 3, 3, 64, 64), cameras, planes)["depth"]
loss = mvsnet_loss(depth, 3.5 + numbers("truth", 1, 16, 16), numbers("known", 1, 16, 16).abs())
loss.backward()
show("depth", depth)
show("loss", loss)
show("grad features", model.feature.conv0.conv.weight.grad)
