"""Three continuous actions with fixed noise, and one policy-gradient update."""

from argparse import Namespace

import torch
from probing import fill, numbers, show, stub

stub("torchvision", "torchvision.transforms")
from reinforce_continuous import REINFORCE  # noqa: E402

agent = REINFORCE(5, 3, Namespace(shape=(2,)))
fill(agent.model, 0.8)
torch.randn = lambda shape, **where: numbers("noise", *shape).to(**where)
actions, chances, entropies = zip(*[agent.select_action(numbers(name, 1, 3)) for name in "abc"])
agent.update_parameters([1.0, -0.5, 2.0], chances, entropies, 0.99)
show("actions", torch.cat(actions))
show("grad", agent.model.linear1.weight.grad)
show("weights", agent.model.linear2.weight)
