"""Separate two speakers, under the permutation-invariant signal-to-noise loss."""

import sys

import torch
from probing import DEVICE, fill, numbers, show, step

sys.path.insert(0, "src")
from conv_tasnet import ConvTasNet
from pit_criterion import cal_loss

model = fill(ConvTasNet(8, 4, 4, 6, 3, 2, 1, 2), 0.8).to(DEVICE)
sources = numbers("sources", 2, 2, 40).to(DEVICE)
loss, _, _, ordered = cal_loss(sources, model(sources.sum(1)), torch.tensor([40, 32]).to(DEVICE))
show("ordered", ordered)
step("loss", loss, next(model.parameters()))
