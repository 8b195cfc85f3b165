"""The contrastive loss, then the cross-entropy baseline's own training and validation loops."""

import io
from argparse import Namespace
from contextlib import redirect_stdout

import torch
from probing import DEVICE, fill, given, integers, numbers, step, stub
from torch import nn

stub("torchvision", "tensorboard_logger")
import main_ce  # noqa: E402
from losses import SupConLoss  # noqa: E402

views = given("views", 4, 2, 5)
step("contrast", SupConLoss(0.5)(views, integers("classes", 2, 4)), views)
model, criterion = fill(nn.Linear(5, 8)).to(DEVICE), nn.CrossEntropyLoss()
batches = [(numbers(name, 4, 5), integers(name, 8, 4).cpu()) for name in "ab"]
options = Namespace(warm=False, print_freq=10)
optimizer = torch.optim.SGD(model.parameters(), 0.5, 0.9)
with redirect_stdout(io.StringIO()):
    trained = main_ce.train(batches, model, criterion, optimizer, 1, options)
    validated = main_ce.validate(batches, model, criterion, options)
print(*map(float, trained + validated))
