"""An epoch of the training script's own loops on four scenes, with fixed weights."""

import io
import sys
from contextlib import redirect_stdout

import torch
from probing import fill, numbers, stub

stub("networkx", "utils")
import torch.utils.data  # noqa: E402


def scene(name):
    graphs = (
        numbers(name, 1, 8, 3, 2),
        numbers(name * 2, 1, 8, 3, 3),
        numbers(name * 3, 1, 12, 3, 2),
    )
    return [torch.zeros(1)] * 6 + [*graphs, torch.zeros(1)]


sys.modules["utils"].__all__ = ["TrajectoryDataset"]
torch.utils.data.DataLoader = lambda *_, **__: [scene(name) for name in "abcd"]
sys.argv[1:] = ["--num_epochs=0", "--batch_size=2", "--lr=0.002"]
with redirect_stdout(io.StringIO()):
    import train
fill(train.model, 0.15)
train.train(0)
train.vald(0)
