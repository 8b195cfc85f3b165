"""The natural gradient of a small policy by conjugate gradients."""

import torch
from probing import fill, numbers, show
from torch import nn
from torch.nn.utils import parameters_to_vector
from trpo_agent import TRPOAgent

policy = fill(nn.Sequential(nn.Linear(3, 4), nn.Tanh(), nn.Linear(4, 3), nn.Softmax(1)), scale=1.0)
agent = TRPOAgent(None, policy, nn.Linear(3, 1), cg_iters=3, cg_damping=0.1)
states, actions = numbers("states", 6, 3), (torch.arange(6) % 3).view(6, 1)
agent.observations, agent.actions = list(states.numpy()), list(actions.split(1))
agent.advantage = numbers("advantage", 6, 1)
(policy(states).gather(1, actions).log() * agent.advantage).mean().backward()
direction = agent.conjugate_gradient(parameters_to_vector([p.grad for p in policy.parameters()]))
show("direction", torch.from_numpy(direction))
show("curvature", agent.hessian_vector_product(torch.from_numpy(direction)))
