"""train.py's own CutMix epoch, on batches of one so that the shuffle is fixed, then validation."""

import numpy as np
import torch
from probing import DEVICE, fill, integers, numbers, show, stub

stub("torchvision", "torchvision.transforms", "torchvision.datasets", "torchvision.models")
import train  # noqa: E402
from pyramidnet import PyramidNet  # noqa: E402

train.args = train.parser.parse_args(["--beta", "1", "--cutmix_prob", "1", "--epochs", "1"])
train.args.verbose = False
np.random.seed(0)
model = fill(PyramidNet("cifar10", 8, 6, 10)).to(DEVICE)
images, labels = numbers("images", 4, 3, 32, 32).to(DEVICE), integers("labels", 10, 4).cpu()
criterion, optimizer = torch.nn.CrossEntropyLoss(), torch.optim.SGD(model.parameters(), lr=0.05)
batches = [(images[i : i + 1].clone(), labels[i : i + 1]) for i in range(3)]
train.train(batches, model, criterion, optimizer, 0)
train.validate([(images, labels)], model, criterion, 0)
show("classifier", model.fc.weight)
