"""Three iterations of the repository's own attribute-swapping loop, with a fast schedule."""

from argparse import Namespace
from types import SimpleNamespace

import torch
from probing import DEVICE, fill, numbers, show, stub

stub("dataset", "torchvision", "PIL", "tensorboardX")
from ELEGANT import ELEGANT  # noqa: E402


def faces(_, present):
    yield numbers(str(present), 1, 3, 32, 32), torch.ones(1, 1) * present


config = Namespace(
    nchw=[1, 3, 32, 32],
    log_dir="",
    G_lr=2e-4,
    D_lr=2e-4,
    weight_decay=1e-5,
    step_size=2,
    gamma=0.5,
    max_iter=3,
)
options = Namespace(
    attributes=["Smiling"], gpu=["0"] * (DEVICE == "cuda"), mode="train", restore=None
)
model = ELEGANT(options, config, lambda _: SimpleNamespace(gen=faces))
for net in model.Enc, model.Dec, model.D1, model.D2:
    fill(net)
model.train()
show("swapped", model.C)
