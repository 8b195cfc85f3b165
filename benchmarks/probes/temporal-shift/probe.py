"""An epoch of the script's own training and validation loops on a small shifted network."""

import io
from argparse import Namespace
from contextlib import redirect_stdout
from unittest import mock

import torch
from probing import DEVICE, fill, integers, numbers, stub
from torch import nn

stub("torchvision", "tensorboardX", "ops.dataset", "ops.transforms")
import main  # noqa: E402
from ops.basic_ops import ConsensusModule  # noqa: E402
from ops.temporal_shift import TemporalShift  # noqa: E402


class Clips(nn.Module):
    def __init__(self):
        super().__init__()
        self.shifted = TemporalShift(nn.Conv2d(4, 7, 3), n_segment=3, n_div=4)
        self.consensus = ConsensusModule("avg")

    def forward(self, clips):
        frames = self.shifted(clips.view(-1, 4, 3, 3).to(DEVICE))
        return self.consensus(frames.view(-1, 3, 7)).squeeze(1)


model, criterion = fill(Clips()).to(DEVICE), nn.CrossEntropyLoss()
model.module = mock.Mock()
main.args = Namespace(no_partialbn=True, clip_gradient=20, print_freq=1)
batches = [(numbers(name, 4, 12, 3, 3), integers(name, 7, 4).cpu()) for name in "ab"]
optimizer, writer = torch.optim.SGD(model.parameters(), 0.1, 0.9), mock.Mock()
with redirect_stdout(io.StringIO()):
    main.train(batches, model, criterion, optimizer, 0, io.StringIO(), writer)
    main.validate(batches, model, criterion, 0, None, writer)
for call in writer.add_scalar.call_args_list:
    print(*call[0])
