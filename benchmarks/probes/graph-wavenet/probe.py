"""A training step and an evaluation by the repository's trainer, on five sensors."""

import torch
from engine import trainer
from probing import fill, numbers, show
from util import StandardScaler

roads = numbers("roads", 5, 5).softmax(1)
engine = trainer(
    StandardScaler(50.0, 10.0),
    2,
    12,
    5,
    3,
    0.0,
    0.001,
    0.0,
    torch.device("cpu"),
    [roads],
    True,
    True,
    None,
)
fill(engine.model, scale=0.5)
for norm in engine.model.bn:
    norm.weight.data += 1
history, future = numbers("history", 3, 2, 5, 12), 50 + 10 * numbers("future", 3, 5, 12)
future[0, 1] = 0  # A broken sensor, which the loss masks.

show("evaluation errors", torch.tensor(engine.eval(history, future)))
show("training errors", torch.tensor(engine.train(history, future)))
show("grad gate", engine.model.gate_convs[0].weight.grad)
show("grad adaptive graph", engine.model.nodevec1.grad)
