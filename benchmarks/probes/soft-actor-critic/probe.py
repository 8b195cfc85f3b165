"""Two updates of the twin critics and the Gaussian policy on a fixed batch."""

from argparse import Namespace
from unittest import mock

import numpy as np
import torch
from probing import fill, numbers, show
from sac import SAC


def fixed_sample(normal):
    return normal.loc + normal.scale * numbers("noise", *normal.loc.shape)


torch.distributions.Normal.rsample = fixed_sample
options = Namespace(
    gamma=0.99,
    tau=0.005,
    alpha=0.2,
    policy="Gaussian",
    target_update_interval=1,
    automatic_entropy_tuning=False,
    cuda=False,
    hidden_size=6,
    lr=0.0003,
)
agent = SAC(3, Namespace(shape=(2,), low=-np.ones(2), high=np.ones(2)), options)
for network in agent.critic, agent.critic_target, agent.policy:
    fill(network, scale=0.7)
shapes = {"states": (5, 3), "actions": (5, 2), "rewards": (5,), "next states": (5, 3)}
batch = [numbers(name, *shape).numpy() for name, shape in shapes.items()] + [np.ones(5)]
memory = mock.Mock(**{"sample.return_value": batch})

for update in range(2):
    show("losses", torch.tensor(agent.update_parameters(memory, 5, update)))
show("grad policy", agent.policy.linear1.weight.grad)
show("critic", agent.critic.linear1.weight)
