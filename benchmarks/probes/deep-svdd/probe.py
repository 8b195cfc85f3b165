"""Three epochs of the trainer with a learning-rate milestone, on a linear network."""

import sys
from argparse import Namespace

from probing import fill, numbers, show, stub
from torch import nn

stub("torchvision", "sklearn", "sklearn.metrics")
sys.path.insert(0, "src")
from optim.deepSVDD_trainer import DeepSVDDTrainer  # noqa: E402

net = fill(nn.Linear(5, 3, bias=False), 1.0)
net.rep_dim = 3
batches = [(numbers(name, 4, 5), None, None) for name in "ab"]
trainer = DeepSVDDTrainer(
    "one-class", 0.0, None, 0.1, lr=0.05, n_epochs=3, lr_milestones=(2,), device="cpu"
)
trainer.train(Namespace(loaders=lambda **_: (batches, None)), net)
show("centre", trainer.c)
show("weights", net.weight)
