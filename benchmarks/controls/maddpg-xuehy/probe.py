"""An update of two agents, with a byte mask for the transitions that end an episode."""

import torch
from MADDPG import MADDPG
from probing import fill, numbers, show

agents = MADDPG(2, 3, 2, 4, 10, 0)
for net in agents.actors + agents.critics + agents.actors_target + agents.critics_target:
    fill(net, scale=0.1)
for step in "abcd":
    following = None if step == "d" else numbers(step + "next", 2, 3)
    agents.memory.push(
        numbers(step, 2, 3), numbers(step + "act", 2, 2), following, numbers(step + "reward", 2)
    )
agents.episode_done = 1
critic_losses, _ = agents.update_policy()
show("critic losses", torch.stack(critic_losses))
