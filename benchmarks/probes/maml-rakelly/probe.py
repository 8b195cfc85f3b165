"""Two inner steps on one task, and the meta-gradient."""

import sys

import torch
from probing import DEVICE, fill, numbers, show, stub
from torch import nn
from torch.utils.data import DataLoader, TensorDataset

stub("torchvision", "torchvision.transforms", "PIL", "PIL.Image")
sys.path.insert(0, "src")
import inner_loop  # noqa: E402


def loader(task, size, split="train"):
    return DataLoader(TensorDataset(numbers(split, size, 1, 28, 28), torch.arange(size) % 3), size)


inner_loop.get_data_loader = loader
learner = fill(inner_loop.InnerLoop(3, nn.CrossEntropyLoss(), 2, 0.01, 6, 1, 1)).to(DEVICE)
_, gradients = learner.forward(None)
show("meta-gradient", gradients["fc.weight"])
