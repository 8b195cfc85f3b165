"""Predict the next block of two tiny clips and score it against every other."""

import sys

from probing import DEVICE, fill, given, show, step
from torch import nn

sys.path[:0] = ["dpc", "backbone"]
import model_3d  # noqa: E402

model_3d.select_resnet = lambda *_, **__: (nn.Conv3d(3, 4, (4, 4, 4), 4), {"feature_size": 4})
model = fill(model_3d.DPC_RNN(64, 3, 4, 1)).to(DEVICE).eval()
clips = given("clips", 2, 3, 3, 4, 8, 8)
scores, mask = model(clips)
show("mask", mask)
step(
    "loss",
    nn.functional.cross_entropy(scores.view(8, 8), (mask == 1).reshape(8, 8).long().argmax(1)),
    clips,
)
