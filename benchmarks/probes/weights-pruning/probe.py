"""Prune a perceptron, retrain it for a hundred steps with the repository's loop, and test it."""

import torch
from models import MLP
from probing import fill, numbers, show
from pruning.methods import weight_prune
from pruning.utils import prune_rate, test, train
from torch import nn
from torch.utils.data import DataLoader, TensorDataset

net = fill(MLP(), scale=0.08)
net.set_masks(weight_prune(net, 60.0))
loader = DataLoader(TensorDataset(numbers("digits", 200, 1, 28, 28), torch.arange(200) % 10), 2)
optimizer = torch.optim.SGD(net.parameters(), lr=0.005)
train(net, nn.CrossEntropyLoss(), optimizer, {"num_epochs": 1}, loader)
show("grad", net.linear3.weight.grad)
test(net, loader)
prune_rate(net)
