"""Two epochs of the training script on three layers, with fixed weights and noise."""

import sys
import tempfile

import numpy as np
import torch
from probing import fill, numbers, stub

stub(
    "torchvision",
    "torchvision.utils",
    "tensorboardX",
    "dataset",
    "skimage",
    "skimage.measure",
    "skimage.measure.simple_metrics",
)
sys.modules["skimage.measure.simple_metrics"].compare_psnr = lambda a, b, **_: (
    -10 * np.log10(float(((a - b) ** 2).mean()))
)
sys.argv[1:] = ["--num_of_layers", "3", "--epochs", "2", "--milestone", "1"]
import train  # noqa: E402

patches = numbers("patches", 4, 1, 6, 6).abs()
train.Dataset = lambda **_: list(patches)
train.DataLoader = lambda **_: [patches[:2], patches[2:]]
train.weights_init_kaiming = lambda module: fill(module, 0.1)
torch.Tensor.normal_ = lambda tensor, mean, std: tensor.copy_(numbers("noise", *tensor.shape) * std)
with tempfile.TemporaryDirectory() as folder:
    train.opt.outf = folder
    train.main()
