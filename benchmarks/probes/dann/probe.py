"""Gradient reversal between the two heads, then the repository's own test on made-up digits."""

import sys
from unittest import mock

import torch
from probing import fill, numbers, show, stub
from torch.utils.data import DataLoader, TensorDataset

stub("torchvision", "PIL")
from models.model import CNNModel  # noqa: E402
from train.test import test  # noqa: E402

mps = hasattr(torch.backends, "mps") and torch.backends.mps.is_available()
device = "cuda" if torch.cuda.is_available() else "mps" if mps else "cpu"
model = fill(CNNModel()).to(device).eval()
images, labels = numbers("digits", 10, 1, 28, 28), torch.arange(10)
classes, domains = model(images.to(device), alpha=0.7)
torch.nn.functional.nll_loss(domains, (labels % 2).to(device)).backward()
show("classes", classes)
show("grad features", model.feature.f_conv1.weight.grad)

sys.modules["torchvision"].datasets.MNIST.return_value = TensorDataset(images, labels)
torch.utils.data.DataLoader = lambda dataset, **_: DataLoader(dataset, 4)  # Without workers.
with mock.patch("torch.load", return_value=model):
    test("MNIST", 0)
