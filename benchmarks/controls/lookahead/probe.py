"""Five steps of Lookahead around Adam, two of them slow."""

import torch
from optimizer import Lookahead
from probing import fill, numbers, show
from torch import nn

model = fill(nn.Linear(4, 3))
optimizer = Lookahead(torch.optim.Adam(model.parameters(), 0.1), k=2)
for _ in range(5):
    optimizer.zero_grad()
    model(numbers("inputs", 5, 4)).pow(2).sum().backward()
    optimizer.step()
    show("weights", model.weight)
