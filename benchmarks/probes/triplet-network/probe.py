"""The repository's training loop on two batches of triplets, with its log."""

from argparse import Namespace
from unittest import mock

import torch
from probing import fill, numbers, show, stub
from torch import nn
from torch.utils.data import DataLoader, TensorDataset

stub("torchvision", "torchvision.transforms", "visdom", "PIL")
import train  # noqa: E402
from tripletnet import Tripletnet  # noqa: E402

train.args, train.plotter = Namespace(cuda=False, log_interval=1), mock.Mock()
net = fill(Tripletnet(nn.Linear(5, 3)), 1.0)
loader = DataLoader(TensorDataset(*(numbers(name, 8, 5) for name in "abc")), 4)
train.train(loader, net, nn.MarginRankingLoss(0.2), torch.optim.SGD(net.parameters(), 0.1), 1)
show("weights", net.embeddingnet.weight)
