"""The flow's likelihood under its logistic prior, and samples from fixed noise."""

import torch
from probing import DEVICE, fill, given, numbers, show, step, stub

stub("torchvision", "torchvision.utils", "torchvision.transforms")
from nice import NICE  # noqa: E402
from utils import StandardLogistic  # noqa: E402

flow = fill(NICE(StandardLogistic(), 4, 6, 5, 2, 1)).to(DEVICE)
step("likelihood", flow(given("images", 3, 6)), flow.scaling.scale)
torch.distributions.Uniform.sample = lambda _, shape: numbers("noise", *shape).abs()
show("samples", flow.sample(2))
