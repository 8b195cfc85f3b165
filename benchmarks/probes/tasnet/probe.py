"""Two epochs of the solver's own loop on a padded batch of two-speaker mixtures."""

import io
import sys
from argparse import Namespace
from contextlib import redirect_stdout

import torch
from probing import DEVICE, fill, numbers

sys.path.insert(0, "src")
from solver import Solver
from tasnet import TasNet

model, sources = fill(TasNet(4, 5, 3, 1), 0.8).to(DEVICE), numbers("sources", 2, 2, 5, 4)
batches = [(sources.sum(1), torch.tensor([5, 3]), sources)]
unused = dict.fromkeys(
    [
        "half_lr",
        "early_stop",
        "checkpoint",
        "continue_from",
        "model_path",
        "visdom",
        "visdom_epoch",
        "visdom_id",
    ]
)
options = Namespace(epochs=2, max_norm=5, save_folder=".", print_freq=1, **unused)
solver = Solver(
    {"tr_loader": batches, "cv_loader": batches},
    model,
    torch.optim.SGD(model.parameters(), 0.01),
    options,
)
with redirect_stdout(io.StringIO()):
    losses = [solver._run_one_epoch(0), solver._run_one_epoch(1), solver._run_one_epoch(1, True)]
print(*losses)
