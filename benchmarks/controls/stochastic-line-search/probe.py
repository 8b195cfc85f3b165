"""Four Armijo line-search steps on a small classifier."""

from probing import fill, integers, numbers
from sls import Sls
from torch import nn

model = fill(nn.Sequential(nn.Linear(4, 5), nn.Tanh(), nn.Linear(5, 3)))
optimizer = Sls(model.parameters(), n_batches_per_epoch=2, init_step_size=20)


def closure():
    return nn.functional.cross_entropy(model(numbers("inputs", 6, 4)), integers("labels", 3, 6))


for _ in range(4):
    model.zero_grad()
    print(optimizer.step(closure).item(), optimizer.state["step_size"])
