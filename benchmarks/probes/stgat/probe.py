"""Predict the paths of two groups of pedestrians with fixed noise."""

import sys

import torch
from probing import DEVICE, fill, numbers, show, step

sys.path.insert(0, "STGAT")
from models import TrajectoryGenerator

model = fill(TrajectoryGenerator(4, 3, 2, 32, [32, 16, 32], [4, 1], 32, 0, 0.2, 32)).to(DEVICE)
torch.randn = lambda *shape, **where: numbers("noise", *shape).to(**where)
moves, groups = numbers("moves", 7, 5, 2).to(DEVICE), torch.tensor([[0, 3], [3, 5]]).to(DEVICE)
step("forced", model(moves, moves.cumsum(0), groups, 1.0), model.traj_lstm_model.weight_ih)
show("free", model.eval()(moves[:4], moves[:4].cumsum(0), groups))
