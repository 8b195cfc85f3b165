"""The repository's own training and test loops with a narrow VGG backbone."""

from collections import OrderedDict

import torch
import train_and_test
from model import PPNet
from probing import DEVICE, fill, integers, numbers
from torch import nn
from vgg_features import VGG_features

net = fill(PPNet(VGG_features([4, "M", 6]), 8, (4, 3, 1, 1), None, 2), 0.8).to(DEVICE)
net.ones.data.fill_(1)
model = nn.Sequential(OrderedDict(module=net))
batches, log = [(numbers(name, 4, 3, 8, 8), integers(name, 2, 4).cpu()) for name in "ab"], []
optimizer = torch.optim.SGD(net.parameters(), 0.05)
train_and_test.train(model, batches, optimizer, class_specific=True, log=log.append)
train_and_test.test(model, batches, class_specific=True, log=log.append)
print("\n".join(line for line in log if "time" not in line))
