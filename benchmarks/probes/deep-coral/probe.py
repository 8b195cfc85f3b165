"""One epoch of main.py's own training and test loops, with a linear trunk in place of AlexNet."""

from unittest import mock

import torch
from probing import fill, numbers, show, stub
from torch import nn
from torch.utils.data import DataLoader, TensorDataset

stub("data_loader", "torchvision")
import main  # noqa: E402
import models  # noqa: E402

with mock.patch("models.AlexNet", lambda: nn.Linear(5, 4096)):
    model = fill(models.DeepCORAL(3), scale=0.1)
labels = torch.arange(8) % 3
main.source_loader = DataLoader(TensorDataset(numbers("source", 8, 5), labels), 4)
main.target_loader = DataLoader(TensorDataset(3 * numbers("target", 8, 5), labels), 4)
main.train(model, torch.optim.SGD(model.parameters(), lr=0.005), 1, 0.5)
show("grad", model.fc.weight.grad)
result = main.test(model, main.target_loader, 1)
print([f"{float(result[key]):.5g}" for key in ("average_loss", "correct", "accuracy")])
