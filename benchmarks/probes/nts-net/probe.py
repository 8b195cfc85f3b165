"""Part proposals and the ranking loss, with a one-layer backbone in place of ResNet-50."""

from unittest import mock

import torch
from core import model
from probing import fill, numbers, show
from torch import nn


class Backbone(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv = nn.Conv2d(3, 2048, 1, stride=32)

    def forward(self, images):
        maps = self.conv(images)
        pooled = maps.mean(3).mean(2)
        return self.fc(pooled), maps, pooled


mps = hasattr(torch.backends, "mps") and torch.backends.mps.is_available()
device = "cuda" if torch.cuda.is_available() else "mps" if mps else "cpu"
with mock.patch("core.resnet.resnet50", return_value=Backbone()):
    net = fill(model.attention_net(topN=6), scale=0.05).to(device)
_, joined, parts, chosen, scores = net(4 * numbers("bird", 1, 3, 448, 448).to(device))
part_losses = model.list_loss(parts.view(6, -1), torch.tensor([7] * 6).to(device)).view(1, 6)
loss = model.ranking_loss(scores, part_losses)
(loss.sum() + part_losses.mean()).backward()
print("anchors", chosen.tolist())
show("logits", joined)
show("ranking loss", loss)
show("grad", net.proposal_net.tidy1.weight.grad)
