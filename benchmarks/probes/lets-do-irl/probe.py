"""One round of GAIL: the discriminator's update, then the actor's and the critic's."""

import sys
from argparse import Namespace

import numpy as np
import torch
from probing import fill, numbers, show

sys.path.insert(0, "mujoco/gail")
from model import Actor, Critic, Discriminator
from train_model import train_actor_critic, train_discrim

options = Namespace(
    hidden_size=5,
    discrim_update_num=2,
    actor_critic_update_num=2,
    batch_size=3,
    clip_param=0.2,
    gamma=0.99,
    lamda=0.98,
)
actor, critic, judge = (
    fill(net, 0.6) for net in (Actor(3, 2, options), Critic(3, options), Discriminator(5, options))
)
memory = [
    [numbers(name, 3).numpy(), numbers(name * 2, 2).numpy(), numbers(name * 3, 1).item(), 1]
    for name in "abcdef"
]
optimizers = [torch.optim.SGD(net.parameters(), 0.1) for net in (judge, actor, critic)]
np.random.seed(0)
print(
    *map(
        float, train_discrim(judge, memory, optimizers[0], numbers("expert", 4, 5).numpy(), options)
    )
)
train_actor_critic(actor, critic, memory, *optimizers[1:], options)
for net in judge, actor, critic:
    show("weights", net.fc3.weight)
