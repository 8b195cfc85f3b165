"""Two epochs of the training script on made-up images, with repeatable noise."""

import contextlib
import io
import runpy
import sys
import tempfile
from unittest import mock

import torch
from probing import numbers, show, stub
from torch.utils.data import TensorDataset

stub("torchvision", "torchvision.datasets", "torchvision.transforms", "torchvision.utils")
images = TensorDataset(numbers("image", 1, 3, 16, 16).repeat(4, 1, 1, 1), torch.zeros(4))
sys.modules["torchvision"].datasets = sys.modules["torchvision.datasets"]
sys.modules[
    "torchvision.datasets"
].CIFAR10.return_value = images  # All alike, as they are shuffled.


def normal_(tensor, mean=0, std=1):
    return tensor.copy_(mean + std * numbers("normal", *tensor.shape))


sys.argv[1:] = ["--dataset", "cifar10", "--dataroot", ".", "--workers", "0", "--batchSize", "2"]
sys.argv += ["--imageSize", "16", "--nz", "3", "--ngf", "2", "--ndf", "2", "--niter", "2"]
sys.argv += ["--clamp_lower", "-2", "--clamp_upper", "2"]
noise, quiet = (
    mock.patch.object(torch.Tensor, "normal_", normal_),
    contextlib.redirect_stdout(io.StringIO()),
)
with tempfile.TemporaryDirectory() as samples, noise, quiet, mock.patch("os.system"):
    sys.argv += ["--experiment", samples]
    script = runpy.run_path("main.py", run_name="__main__")
for name in "errD_real", "errD_fake", "errG", "fake":
    show(name, script[name])
