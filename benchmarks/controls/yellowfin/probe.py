"""Six self-tuned steps on a linear classifier."""

import sys

from probing import fill, integers, numbers, show
from torch import nn

sys.path.insert(0, "tuner_utils")
from yellowfin import YFOptimizer

net = fill(nn.Linear(4, 3), 1.0)
optimizer = YFOptimizer(net.parameters(), lr=0.1, curv_win_width=2)
for name in "abcdef":
    optimizer.zero_grad()
    nn.functional.cross_entropy(net(numbers(name, 6, 4)), integers(name, 3, 6)).backward()
    optimizer.step()
    show("weights", net.weight)
