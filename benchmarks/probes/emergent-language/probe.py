"""Two epochs of the training script with two agents and two landmarks, without randomness."""

import io
import sys
from contextlib import redirect_stdout

import torch
import train
from probing import fill, numbers
from torch import nn

build = train.AgentModule
train.AgentModule = lambda config: fill(build(config), 0.05)
train.RMSprop = lambda parameters, lr: torch.optim.SGD(parameters, lr)
torch.rand = lambda *shape, **_: numbers("world", *torch.empty(*shape).shape).abs()
torch.randperm = lambda count, **_: torch.arange(count).flip(0)
nn.functional.dropout = lambda values, *_, **__: values
torch.save = lambda *_: None
sys.argv[1:] = [
    "-e",
    "2",
    "-t",
    "2",
    "--batch-size",
    "2",
    "--min-agents",
    "2",
    "--max-agents",
    "2",
    "--min-landmarks",
    "2",
    "--max-landmarks",
    "2",
]
with redirect_stdout(io.StringIO()) as log:
    train.main()
print(*(line for line in log.getvalue().splitlines() if line.startswith("[epoch")), sep="\n")
