"""Three preconditioned steps on a linear layer."""

from probing import DEVICE, fill, integers, numbers, show
from shampoo import Shampoo
from torch import nn

net = fill(nn.Linear(4, 3), 1.0).to(DEVICE)
optimizer = Shampoo(net.parameters(), lr=0.05, momentum=0.5, weight_decay=0.01, epsilon=0.1)
for name in "abc":
    net.weight.grad = net.bias.grad = None
    nn.functional.cross_entropy(
        net(numbers(name, 6, 4).to(DEVICE)), integers(name, 3, 6)
    ).backward()
    optimizer.step()
    show("weights", net.weight)
