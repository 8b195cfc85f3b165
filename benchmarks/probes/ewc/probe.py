"""Learn one task, then a second under elastic weight consolidation, as the demo notebook does."""

import torch
import torch.utils.data
from probing import fill, numbers, show
from torch import nn
from utils import EWC, ewc_train, normal_train, test


def task(name):
    rows = [(numbers(f"{name} {index}", 5), index % 3) for index in range(9)]
    return torch.utils.data.DataLoader(rows, batch_size=3)


model = fill(nn.Sequential(nn.Linear(5, 6), nn.Tanh(), nn.Linear(6, 3)), scale=0.8)
optimizer = torch.optim.SGD(model.parameters(), lr=0.2)
first, second = task("first"), task("second")
print(f"first loss {float(normal_train(model, optimizer, first)):.5g}")
anchor = EWC(model, [row for row, _ in first.dataset])
print(f"second loss {float(ewc_train(model, optimizer, second, anchor, 10)):.5g}")
show("weights", model[0].weight)
print(f"accuracy {float(test(model, first)):.5g}")
