"""The repository's training and test loops, and the logs that they write."""

import sys
from argparse import Namespace

import torch
from probing import fill, integers, numbers, stub
from torch.utils.data import DataLoader, TensorDataset

stub("torchvision", "torchvision.datasets", "torchvision.transforms", "torchvision.models")
stub("torchvision.utils", "setproctitle", "graphviz")
import densenet  # noqa: E402
import train  # noqa: E402

net = fill(densenet.DenseNet(2, 10, 0.5, 3, True), 0.6)
loader = DataLoader(TensorDataset(numbers("images", 6, 3, 32, 32), integers("labels", 3, 6)), 3)
optimizer = torch.optim.SGD(net.parameters(), 0.1, momentum=0.9, weight_decay=1e-4)
for loop in train.train, train.test:
    loop(Namespace(cuda=False), 1, net, loader, optimizer, sys.stdout)
