"""The trainer's first step on a short batch, with fixed noise, stopped when it logs."""

import numpy as np
import torch
from probing import DEVICE, fill, numbers, show, stub

stub("torchvision", "torchvision.datasets", "torchvision.transforms", "torchvision.utils")
import trainer  # noqa: E402
from model import D, FrontEnd, G, Q  # noqa: E402


def batches(*_, **__):
    yield numbers("images", 4, 1, 28, 28), None


def stop(*_):
    raise KeyboardInterrupt


np.random.seed(0)
nets = [fill(kind(), 0.05).to(DEVICE) for kind in (G, FrontEnd, D, Q)]
torch.Tensor.uniform_ = lambda tensor, *_: tensor.copy_(numbers("noise", *tensor.shape))
trainer.DataLoader, trainer.print = batches, stop
try:
    trainer.Trainer(*nets).train()
except KeyboardInterrupt:
    show("code grad", nets[3].conv_mu.weight.grad)
    show("class grad", nets[3].conv_disc.bias.grad)
