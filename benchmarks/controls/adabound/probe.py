"""Three steps with bounded learning rates."""

from adabound import AdaBound
from probing import fill, integers, numbers, show
from torch import nn

net = fill(nn.Linear(4, 3), 1.0)
optimizer = AdaBound(net.parameters(), lr=0.05, weight_decay=0.01, amsbound=True)
for name in "abc":
    net.weight.grad = net.bias.grad = None
    nn.functional.cross_entropy(net(numbers(name, 6, 4)), integers(name, 3, 6)).backward()
    optimizer.step()
    show("weights", net.weight)
