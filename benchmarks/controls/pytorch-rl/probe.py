"""Advantages and one trust-region step of a Gaussian policy, in double precision."""

import torch
from core.common import estimate_advantages
from core.trpo import trpo_step
from models.mlp_critic import Value
from models.mlp_policy import Policy
from probing import fill, numbers, show

torch.set_default_dtype(torch.float64)
policy, critic = fill(Policy(3, 2, (4,))), fill(Value(3, (4,)))
states, actions = numbers("states", 12, 3).double(), numbers("actions", 12, 2).double()
with torch.no_grad():
    values = critic(states)
advantages, returns = estimate_advantages(
    numbers("rewards", 12).double(), torch.ones(12), values, 0.99, 0.95, "cpu"
)
print(trpo_step(policy, critic, states, actions, returns, advantages, 0.01, 0.1, 0.1))
show("advantages", advantages)
show("policy", policy(states)[0])
