"""Two rounds of the solver's own cycle-consistent training, with its log."""

from argparse import Namespace

import torch
from probing import fill, numbers, stub
from torch.utils.data import DataLoader, TensorDataset

stub("torchvision")
from solver import Solver  # noqa: E402

config = Namespace(
    use_reconst_loss=True,
    use_labels=False,
    num_classes=10,
    beta1=0.5,
    beta2=0.999,
    g_conv_dim=2,
    d_conv_dim=2,
    train_iters=1,
    batch_size=2,
    lr=0.002,
    log_step=1,
    sample_step=9,
    sample_path="",
    model_path="",
)
loaders = [
    DataLoader(TensorDataset(numbers(name, 8, depth, 32, 32), torch.arange(8)), 2)
    for name, depth in (("svhn", 3), ("mnist", 1))
]
solver = Solver(config, *loaders)
for net in solver.g12, solver.g21, solver.d1, solver.d2:
    fill(net, 0.5)
solver.train()
