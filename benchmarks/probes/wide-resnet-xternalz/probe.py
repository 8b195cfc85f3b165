"""An epoch of the script's own training and validation loops on a ten-layer network."""

import io
from contextlib import redirect_stdout

import torch
from probing import DEVICE, fill, integers, numbers, show, stub
from torch import nn

stub("torchvision", "torchvision.transforms", "torchvision.datasets", "tensorboard_logger")
import train  # noqa: E402

train.args = train.parser.parse_args([])
model, criterion = fill(train.WideResNet(10, 5, 1)).to(DEVICE), nn.CrossEntropyLoss()
batches = [(numbers(name, 4, 3, 32, 32), integers(name, 5, 4).cpu()) for name in "ab"]
optimizer = torch.optim.SGD(model.parameters(), 0.1, 0.9, nesterov=True)
scheduler = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, 4)
with redirect_stdout(io.StringIO()):
    train.train(batches, model, criterion, optimizer, scheduler, 0)
    accuracy = train.validate(batches, model, criterion, 0)
print("accuracy", accuracy)
show("classifier", model.fc.weight)
show("logits", model(batches[0][0].to(DEVICE)))
