"""Four steps of SGD and of Adam that adapt their own learning rates."""

from hypergrad import SGDHD, AdamHD
from probing import fill, integers, numbers, show
from torch import nn

for kind in SGDHD, AdamHD:
    net = fill(nn.Linear(4, 3), 1.0)
    optimizer = kind(net.parameters(), lr=0.1, weight_decay=0.01, hypergrad_lr=0.01)
    for name in "abcd":
        net.weight.grad = net.bias.grad = None
        nn.functional.cross_entropy(net(numbers(name, 6, 4)), integers(name, 3, 6)).backward()
        optimizer.step()
    show("weights", net.weight)
    print(float(optimizer.param_groups[0]["lr"]))
