"""The repository's training and test loops on a small FC-DenseNet without dropout."""

import torch
from probing import DEVICE, fill, integers, numbers, stub
from torch import nn

stub(
    "torchvision", "torchvision.transforms", "torchvision.utils", "matplotlib", "matplotlib.pyplot"
)
from models.tiramisu import FCDenseNet  # noqa: E402
from utils import training  # noqa: E402

model = fill(FCDenseNet(3, (2,), (2,), 2, 3, 4, 3), 0.6).to(DEVICE)
for layer in model.modules():
    if isinstance(layer, nn.Dropout2d):
        layer.p = 0
batches = [(numbers(name, 2, 3, 6, 6), integers(name, 3, 2, 6, 6).cpu()) for name in "ab"]
print(
    *map(
        float,
        training.train(model, batches, torch.optim.SGD(model.parameters(), 0.1), nn.NLLLoss(), 1),
    )
)
print(*map(float, training.test(model, batches, nn.NLLLoss())))
