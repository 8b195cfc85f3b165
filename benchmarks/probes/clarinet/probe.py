"""The teacher WaveNet's Gaussian loss, then generation that takes each mean."""

import io
from contextlib import redirect_stdout

import torch
from loss import gaussian_loss
from probing import DEVICE, fill, numbers, show, step
from wavenet import Wavenet

model = fill(Wavenet(2, 1, 2, 6, 6, 8, 2, 3, [2, 2]), 0.9).to(DEVICE)
audio, mel = numbers("audio", 2, 1, 8).to(DEVICE), numbers("mel", 2, 3, 2).to(DEVICE)
step(
    "loss",
    gaussian_loss(model(audio, mel), audio.transpose(1, 2)),
    next(model.final_conv.parameters()),
)
torch.distributions.Normal.sample = lambda normal: normal.loc
with torch.no_grad(), redirect_stdout(io.StringIO()):
    generated = model.eval().generate(6, mel[:1])
show("generated", generated + 1)
