"""Two epochs of the training script on a three-way episode, with fixed weights."""

import runpy
import sys
import tempfile
from types import SimpleNamespace
from unittest import mock

import torch
from probing import fill, numbers, stub

stub("mini_imagenet", "samplers")
import convnet  # noqa: E402
import torch.utils.data  # noqa: E402
import utils  # noqa: E402

build = convnet.Convnet
convnet.Convnet = lambda: fill(build(3, 6, 6), 0.9)
utils.pprint, utils.Timer = mock.Mock(), lambda: SimpleNamespace(measure=lambda *_: "")
torch.utils.data.DataLoader = lambda **_: [(numbers("images", 9, 3, 32, 32), torch.zeros(9))]
with tempfile.TemporaryDirectory() as folder:
    sys.argv[1:] = [
        "--max-epoch=2",
        "--query=2",
        "--train-way=3",
        "--test-way=3",
        "--save-path",
        folder + "/run",
    ]
    runpy.run_path("train.py", run_name="__main__")
