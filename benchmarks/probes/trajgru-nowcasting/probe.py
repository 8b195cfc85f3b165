"""The trajectory GRU on five radar frames, with a stand-in for the machine-specific settings."""

import sys

import torch
from probing import DEVICE, fill, given, show, step, stub

stub("nowcasting.config", "nowcasting.utils")
sys.modules["nowcasting.config"].cfg.GLOBAL.DEVICE = torch.device(DEVICE)
from nowcasting.models.trajGRU import TrajGRU  # noqa: E402

cell = fill(TrajGRU(2, 3, (2, 5, 6), L=2, act_type=torch.tanh), 0.2).to(DEVICE)
frames = given("frames", 5, 2, 2, 5, 6)
states, last = cell(frames, None, 5)
step("states", states, frames)
show("forecast", cell(None, last, 3)[0])
