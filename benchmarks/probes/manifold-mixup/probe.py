"""A narrow pre-activation ResNet that mixes its hidden states and targets."""

import random
import sys

import numpy as np
import torch
from probing import fill, numbers, show, stub
from torch import nn

sys.path.insert(0, "supervised")
stub("matplotlib", "matplotlib.pyplot", "torchvision", "affine_transforms")
import utils  # noqa: E402, F401
from models.preresnet import PreActBlock, PreActResNet  # noqa: E402

mps = hasattr(torch.backends, "mps") and torch.backends.mps.is_available()
device = "cuda" if torch.cuda.is_available() else "mps" if mps else "cpu"
random.seed(1)
np.random.seed(1)
net = fill(PreActResNet(PreActBlock, [1, 1, 1, 1], 2, 3, per_img_std=True), scale=0.6).to(device)
images, labels = numbers("images", 4, 3, 32, 32).to(device), torch.tensor([0, 2, 1, 2]).to(device)
for _ in range(2):
    logits, targets = net(images, labels, mixup_hidden=True, mixup_alpha=2.0)
    nn.functional.binary_cross_entropy(logits.softmax(1), targets).backward()
    show("logits", logits)
    show("targets", targets)
    show("grad", net.linear.weight.grad)
