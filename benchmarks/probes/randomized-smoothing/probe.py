"""The script's own noisy training and test loops behind its normalising layer, with fixed noise."""

import io
import sys
from contextlib import redirect_stdout

import torch
from probing import DEVICE, fill, integers, numbers, stub
from torch import nn

stub("torchvision", "torchvision.models", "torchvision.models.resnet", "setGPU")
sys.path.insert(0, "code")
sys.argv[1:] = ["cifar10", "cifar_resnet20", "unused"]
import train  # noqa: E402
from archs.cifar_resnet import resnet  # noqa: E402
from datasets import get_normalize_layer  # noqa: E402

model = nn.Sequential(
    get_normalize_layer("cifar10"), fill(resnet(depth=8, num_classes=10)).to(DEVICE)
)
torch.randn_like = lambda like, device=None: numbers("noise", *like.shape).to(device or like.device)
batches = [(numbers(name, 4, 3, 32, 32).abs(), integers(name, 10, 4).cpu()) for name in "ab"]
criterion, optimizer = nn.CrossEntropyLoss(), torch.optim.SGD(model.parameters(), 0.1, 0.9)
with redirect_stdout(io.StringIO()):
    results = train.train(batches, model, criterion, optimizer, 0, 0.25) + train.test(
        batches, model, criterion, 0.25
    )
print(*results)
