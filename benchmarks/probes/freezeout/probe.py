"""Two epochs of the script's own training function on a ten-layer DenseNet, with fixed weights."""

from unittest import mock

import torch
from probing import fill, integers, numbers, stub

stub("path", "torchvision", "torchvision.datasets", "torchvision.transforms", "torchvision.models")
import densenet  # noqa: E402
import train  # noqa: E402


class Batches(list):
    dataset = range(8)


batches, build = (
    Batches((numbers(name, 4, 3, 32, 32), integers(name, 10, 4).cpu()) for name in "ab"),
    densenet.DenseNet,
)


def fixed(*sizes, **options):
    with mock.patch.object(densenet, "DenseNet", build):
        return fill(build(*sizes, **options))


densenet.DenseNet = fixed
train.get_data_loader, train.progress = lambda *_: (batches, batches), lambda items, **_: items
train.MetricsLogger = torch.save = mock.Mock()
train.train_test(
    10, 4, False, False, True, 2, "run", 4, 0.8, 0, True, "cubic", 10, False, False, "densenet"
)
