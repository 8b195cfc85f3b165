"""The repository's training loop on three batches of poses."""

from argparse import Namespace

import torch
from probing import DEVICE, fill, numbers, show, stub
from torch import nn

stub("progress", "progress.bar", "matplotlib", "matplotlib.pyplot")
import main  # noqa: E402
from src.model import LinearModel  # noqa: E402

main.Bar = lambda *_, **__: Namespace(elapsed_td=0, eta_td=0, next=int, finish=int)
model = fill(LinearModel(8, 2, 0), 0.6).to(DEVICE)
batches = [(numbers(name, 5, 32), numbers(name + "3d", 5, 48)) for name in "abc"]
optimizer = torch.optim.SGD(model.parameters(), 0.5)
print(main.train(batches, model, nn.MSELoss(), optimizer, 0.5, 0.5, 0, 2, 0.96))
show("weights", model.w1.weight)
