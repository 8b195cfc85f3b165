"""A temporal segment network over three frames a clip, with a two-layer backbone."""

import contextlib
import io
import sys

from probing import fill, numbers, show, stub
from torch import nn

stub("torchvision", "PIL")


class Backbone(nn.Module):
    def __init__(self, pretrained):
        super().__init__()
        self.conv, self.fc = nn.Conv2d(3, 6, 4), nn.Linear(6, 10)

    def forward(self, frames):
        return self.fc(self.conv(frames).tanh().view(-1, 6))


sys.modules["torchvision"].models.resnet18 = Backbone
from models import TSN  # noqa: E402

for consensus in "avg", "identity":
    with contextlib.redirect_stdout(io.StringIO()):
        model = fill(TSN(5, 3, "RGB", base_model="resnet18", consensus_type=consensus, dropout=0))
    scores = model(numbers("clips", 2, 9, 4, 4))
    (scores * numbers("upstream", *scores.shape)).sum().backward()
    show(consensus, scores)
    show("grad backbone", model.base_model.conv.weight.grad)
