"""The first stage's discriminator and generator losses, on images paired with text codes."""

import sys
from types import SimpleNamespace

import torch
from probing import DEVICE, fill, given, numbers, show, step, stub

sys.path.insert(0, "code")
stub("torchvision", "torchvision.utils", "easydict")
sys.modules["easydict"].EasyDict = SimpleNamespace
from miscc.config import cfg  # noqa: E402
from miscc.utils import compute_discriminator_loss, compute_generator_loss  # noqa: E402
from model import STAGE1_D  # noqa: E402

cfg.GAN.DF_DIM, cfg.GAN.CONDITION_DIM = 2, 4
critic = fill(STAGE1_D()).to(DEVICE)
real, fake = numbers("real", 3, 3, 64, 64).to(DEVICE), given("fake", 3, 3, 64, 64)
codes, ones = numbers("codes", 3, 4).to(DEVICE), torch.ones(3).to(DEVICE)
loss, *parts = compute_discriminator_loss(critic, real, fake, ones, 1 - ones, codes, [0])
loss.backward()
print(*(f"{part:.5f}" for part in parts))
show("critic grad", critic.encode_img[0].weight.grad)
step("generator loss", compute_generator_loss(critic, fake, ones, codes, [0]), fake)
