"""An epoch each of the SimCLR and self-labelling loops, on a small network."""

import torch
from probing import fill, numbers, show, stub
from torch import nn
from torch.nn import functional

stub("torchvision", "torchvision.transforms", "termcolor")
from losses.losses import ConfidenceBasedCE, SimCLRLoss  # noqa: E402
from utils.train_utils import selflabel_train, simclr_train  # noqa: E402

if torch.cuda.is_available():
    device = "cuda"
elif hasattr(torch.backends, "mps") and torch.backends.mps.is_available():
    device = "mps"
else:
    device = "cpu"
batches = [
    {
        "image": numbers(name, 6, 3, 4, 4),
        "image_augmented": numbers(name, 6, 3, 4, 4) + 0.5 * numbers("jitter", 6, 3, 4, 4),
        "target": torch.arange(6),
    }
    for name in ("first", "second")
]


class Network(nn.Conv2d):
    def __init__(self, heads):
        super().__init__(3, 4, 4)
        self.heads = heads

    def forward(self, images):
        scores = super().forward(images).view(-1, 4)
        return [scores] if self.heads else functional.normalize(scores, dim=1)


for train, criterion in (
    (simclr_train, SimCLRLoss(0.5)),
    (selflabel_train, ConfidenceBasedCE(0.5, True)),
):
    model = fill(Network(train is selflabel_train), scale=0.6).to(device)
    train(batches, model, criterion, torch.optim.SGD(model.parameters(), lr=0.2), 0)
    show("grad", model.weight.grad)
    show("weight", model.weight)
