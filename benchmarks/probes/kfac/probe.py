"""Three steps of K-FAC on a small convolutional classifier, driven as main.py drives it."""

import contextlib
import io

import torch
from optimizers import KFACOptimizer
from probing import fill, numbers, show
from torch import nn


class Classifier(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv = nn.Conv2d(2, 3, 3, padding=1)
        self.out = nn.Linear(48, 4)

    def forward(self, images):
        return self.out(self.conv(images).tanh().flatten(1))


device = "cuda" if torch.cuda.is_available() else "cpu"
model = fill(Classifier()).to(device)
with contextlib.redirect_stdout(io.StringIO()):
    optimizer = KFACOptimizer(model, lr=0.05, damping=0.03, TCov=1, TInv=2)
images = numbers("images", 6, 2, 4, 4).to(device)
labels = torch.tensor([0, 3, 1, 2, 1, 0]).to(device)

for _ in range(3):
    optimizer.zero_grad()
    optimizer.acc_stats = True
    loss = nn.functional.cross_entropy(model(images), labels)
    loss.backward()
    optimizer.step()
    show("loss", loss)
for name, parameter in model.named_parameters():
    show(name, parameter)
