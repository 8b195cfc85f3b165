"""An epoch of the script's own training and test loops on LeNet, with a fixed pairing of images."""

import sys

import numpy as np
import torch
import torch.utils.data
from probing import fill, integers, numbers, stub

stub("torchvision", "torchvision.transforms", "torchvision.datasets", "utils")
batches = [(numbers(name, 3, 3, 32, 32), integers(name, 10, 3)) for name in "ab"]
torch.utils.data.DataLoader = lambda *_, **__: batches
torch.randperm = lambda count, **where: torch.arange(count, **where).flip(0)
sys.argv[1:] = ["--model", "LeNet", "--epoch", "0"]
import train  # noqa: E402

np.random.seed(0)
fill(train.net, 0.15)
train.best_acc = 100
print(*map(float, train.train(0)))
print(*map(float, train.test(0)))
