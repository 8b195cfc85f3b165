"""Projected gradient attacks in both norms on a small classifier."""

import torch
from attacker.pgd import L2_PGD, Linf_PGD
from probing import fill, numbers, show
from torch import nn


class Classifier(nn.Conv2d):
    def forward(self, images):
        return super().forward(images).view(len(images), -1), None


mps = hasattr(torch.backends, "mps") and torch.backends.mps.is_available()
device = "cuda" if torch.cuda.is_available() else "mps" if mps else "cpu"
net = fill(Classifier(3, 10, 4)).to(device)
images = (0.5 + 0.4 * numbers("images", 2, 3, 4, 4)).to(device)
labels = torch.tensor([3, 8]).to(device)
show("largest change", Linf_PGD(images, labels, net, 3, 0.015) - images)
show("euclidean change", L2_PGD(images, labels, net, 3, 0.1) - images)
