"""Two preconditioned steps on a small perceptron."""

import torch
from ekfac import EKFAC
from probing import fill, numbers, show
from torch import nn

net = fill(nn.Sequential(nn.Linear(3, 4), nn.Tanh(), nn.Linear(4, 2)), scale=1.0)
preconditioner = EKFAC(net, 0.1, ra=True)
optimizer = torch.optim.SGD(net.parameters(), lr=0.1)
for step in "first", "second":
    optimizer.zero_grad()
    loss = nn.functional.mse_loss(net(numbers(step, 12, 3)), numbers("target", 12, 2))
    loss.backward()
    preconditioner.step()
    optimizer.step()
    show(step + " loss", loss)
    show(step + " grad", net[0].weight.grad)
