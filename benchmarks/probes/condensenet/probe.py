"""The script's own training and validation loops, over an epoch in which groups are condensed."""

import contextlib
import io
import sys

import torch
from probing import fill, numbers, show, stub
from torch import nn

stub("torchvision", "torchvision.transforms", "torchvision.datasets")
sys.argv[1:] = ["cifar10", "--stages", "1-1-1", "--growth", "4-4-4", "--epochs", "1", "--gpu", "0"]
sys.argv += ["--group-1x1", "2", "--group-3x3", "2", "--condense-factor", "2", "--bottleneck", "2"]
import main  # noqa: E402
import models  # noqa: E402

mps = hasattr(torch.backends, "mps") and torch.backends.mps.is_available()
device = "cuda" if torch.cuda.is_available() else "mps" if mps else "cpu"
model = fill(models.condensenet(main.args), scale=0.6).to(device)
batches = [(numbers(str(i), 4, 3, 32, 32).to(device), torch.arange(4) + 2 * i) for i in range(3)]
optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
with contextlib.redirect_stdout(io.StringIO()):  # The loops print timings.
    trained = main.train(batches, model, nn.CrossEntropyLoss(), optimizer, 0)
    validated = main.validate(batches, model, nn.CrossEntropyLoss())
show("trained", torch.tensor(trained))
show("validated", torch.tensor(validated))
show("classifier", model.classifier.weight)
