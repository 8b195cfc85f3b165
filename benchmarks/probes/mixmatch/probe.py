"""Three iterations of train.py's loop and its validation, on a small classifier."""

import sys

import torch
from probing import fill, numbers, show, stub
from torch import nn

sys.argv[1:] = ["--train-iteration", "3", "--epochs", "2"]
stub(
    "torchvision",
    "torchvision.transforms",
    "tensorboardX",
    "matplotlib",
    "matplotlib.pyplot",
    "progress",
    "progress.bar",
    "dataset",
    "dataset.cifar10",
)
import train  # noqa: E402


def fixed_order(count, **_):
    return numbers("order", count).sort()[1]


def classifier():
    return fill(nn.Sequential(nn.Linear(5, 6), nn.Tanh(), nn.Linear(6, 10)), scale=1.0)


torch.randperm = fixed_order  # The loop mixes each example with a random partner.
labelled = [(numbers(f"labelled {index}", 5), index) for index in range(8)]
unlabelled = [((numbers(f"a {index}", 5), numbers(f"b {index}", 5)), -1) for index in range(8)]
loaders = [torch.utils.data.DataLoader(rows, batch_size=4) for rows in (labelled, unlabelled)]

model, average = classifier(), classifier()
optimizer, averager = (
    torch.optim.SGD(model.parameters(), lr=0.1),
    train.WeightEMA(model, average, 0.9),
)
show(
    "losses",
    torch.tensor(train.train(*loaders, model, optimizer, averager, train.SemiLoss(), 1, False)),
)
show("averaged weights", average[0].weight)
show(
    "validation",
    torch.tensor(train.validate(loaders[0], average, nn.CrossEntropyLoss(), 1, False, "valid")),
)
