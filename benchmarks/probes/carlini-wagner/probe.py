"""An untargeted L2 attack on a small classifier."""

import os
import sys

from cw import L2Adversary
from probing import DEVICE, fill, numbers, show
from torch import nn


class Classifier(nn.Conv2d):
    def forward(self, images):
        return nn.Conv2d.forward(self, images).view(-1, 3)


model, images = fill(Classifier(1, 3, 3), 1.0).to(DEVICE), numbers("images", 2, 1, 3, 3) * 0.9
labels = model(images.to(DEVICE)).max(1)[1].cpu()
attack = L2Adversary(
    False, c_range=(1, 1e10), search_steps=2, max_steps=20, abort_early=False, optimizer_lr=0.05
)
out = sys.stdout
with open(os.devnull, "w") as sys.stdout:
    found = attack(model, images, labels, to_numpy=False)
sys.stdout = out
show("change", found - images)
