"""Conditional batch norm, self-attention and the Frechet distance."""

import torch
from probing import DEVICE, fill, given, numbers, show, step, stub

stub("torchvision", "torchvision.models", "torchvision.models.inception")
import layers  # noqa: E402
from inception_utils import torch_calculate_frechet_distance, torch_cov  # noqa: E402

maps, classes = given("maps", 2, 8, 4, 4), given("classes", 2, 3)
norm = fill(layers.ccbn(8, 3, torch.nn.Linear, mybn=True)).to(DEVICE)
step("norm", norm(maps, classes), maps)
step("attention", fill(layers.Attention(8, torch.nn.Conv2d)).to(DEVICE)(maps), maps)
real, fake = numbers("real", 9, 3).to(DEVICE), numbers("fake", 9, 3).to(DEVICE)
moments = real.mean(0), torch_cov(real), fake.mean(0), torch_cov(fake)
show("distance", torch_calculate_frechet_distance(*moments))
