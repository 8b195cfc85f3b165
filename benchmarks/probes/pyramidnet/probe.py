"""A gradient through an additive PyramidNet, then the repository's validation loop."""

from argparse import Namespace

from probing import DEVICE, fill, integers, numbers, step, stub
from torch import nn

stub("torchvision", "torchvision.transforms", "torchvision.datasets", "torchvision.models")
stub("tensorboard_logger")
import train  # noqa: E402
from PyramidNet import PyramidNet  # noqa: E402

train.args = Namespace(print_freq=1, verbose=False, epochs=1, tensorboard=False)
model = fill(PyramidNet("cifar10", 8, 6, 10), 0.5).to(DEVICE)
images = numbers("images", 6, 3, 32, 32).to(DEVICE)
step("scores", model(images), model.conv1.weight)
train.validate([(images, integers("labels", 10, 6).cpu())], model, nn.CrossEntropyLoss(), 0)
