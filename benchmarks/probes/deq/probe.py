"""A fixed point, and the implicit gradient through it."""

import sys

import torch
from probing import DEVICE, fill, given, step, stub

stub("termcolor")
sys.path.insert(0, "DEQModel")
from modules.deq import DEQModule, RootFind  # noqa: E402

layer = fill(torch.nn.Conv1d(3, 3, 1)).to(DEVICE)


def cell(state, injected, *_):
    return torch.tanh(layer(state) + injected)


injected, start = given("injected", 2, 3, 4), torch.zeros(2, 3, 4).to(DEVICE)
root = RootFind.f(cell, RootFind.apply(cell, start, injected, start, 20, 0), injected, start)
step("root", DEQModule.Backward.apply(cell, root, injected, start, 20, 0), injected)
