"""Three epochs of the repository's own training function on half-labelled digits, without noise."""

import numpy as np
import torch
from probing import fill, numbers, show, stub
from torch import nn

stub(
    "matplotlib",
    "matplotlib.gridspec",
    "matplotlib.pyplot",
    "torchvision",
    "torchvision.datasets",
    "torchvision.transforms",
)
import temporal_ensembling  # noqa: E402
from utils import GaussianNoise  # noqa: E402


class Digits(nn.Module):
    def __init__(self):
        nn.Module.__init__(self)
        self.noise, self.scores = GaussianNoise(4), nn.Conv2d(1, 10, 28)

    def forward(self, images):
        return self.scores(self.noise(images)).view(-1, 10)


batches = [(numbers(name, 4, 1, 28, 28), torch.tensor([3, -1, 7, -1])) for name in "ab"]
temporal_ensembling.prepare_mnist = lambda: (range(8), None)
temporal_ensembling.sample_train = lambda *_, **__: (batches, batches, None)
model = fill(Digits(), 0.05)
torch.Tensor.normal_ = lambda tensor, *_, **__: tensor.zero_()
results = temporal_ensembling.train(
    model, 0, k=4, num_epochs=3, batch_size=4, max_epochs=2, n_samples=8
)
for losses in results[2:5]:
    show("losses", torch.tensor([float(np.sum(loss)) for loss in losses]))
