"""Update two agents, so sure of their discrete actions that Gumbel noise changes nothing."""

import torch
from probing import DEVICE, fill, integers, numbers, show, stub

stub("gym", "gym.spaces")
from algorithms.maddpg import MADDPG  # noqa: E402

sizes = {"num_in_pol": 3, "num_out_pol": 2, "num_in_critic": 10}
team = MADDPG([sizes, sizes], ["MADDPG"] * 2, lr=0.001, hidden_dim=6, discrete_action=True)
for agent in team.agents:
    for network in agent.policy, agent.target_policy, agent.critic, agent.target_critic:
        fill(network, 0.9)
    agent.policy.fc3.bias.data.copy_(torch.tensor([60.0, -60.0]))
team.prep_training(device="gpu" if DEVICE == "cuda" else "cpu")


def each(name, *shape):
    return [numbers(f"{name} {i}", *shape).to(DEVICE) for i in range(2)]


actions = [torch.eye(2).to(DEVICE)[integers(f"action {i}", 2, 8)] for i in range(2)]
sample = (
    each("seen", 8, 3),
    actions,
    each("reward", 8),
    each("next", 8, 3),
    [actions[0][:, 0].contiguous()] * 2,
)
for index, agent in enumerate(team.agents):
    team.update(sample, index)
    show("critic", agent.critic.fc3.weight)
    show("policy grad", agent.policy.fc3.weight.grad)
team.update_all_targets()
show("target", team.agents[0].target_critic.fc3.weight)
