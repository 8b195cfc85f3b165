"""A greedy rollout and two updates each of A2C and ACKTR."""

import torch
from probing import fill, numbers, show, stub

stub("a2c_ppo_acktr.envs")
from a2c_ppo_acktr.algo import A2C_ACKTR  # noqa: E402
from a2c_ppo_acktr.model import Policy  # noqa: E402
from a2c_ppo_acktr.storage import RolloutStorage  # noqa: E402


class Discrete:
    n = 3


def fixed_noise(size, device="cpu", **_):
    return numbers("noise", *size).to(device)


torch.randn = fixed_noise  # ACKTR samples its value targets.
device = "cuda" if torch.cuda.is_available() else "cpu"

for acktr in False, True:
    policy = Policy((4,), Discrete(), base_kwargs={"hidden_size": 5}).to(device)
    agent = A2C_ACKTR(policy, 0.5, 0.01, 0.01, 1e-3, 0.99, max_grad_norm=0.5, acktr=acktr)
    fill(policy, scale=0.8)
    rollouts = RolloutStorage(4, 2, (4,), Discrete(), policy.recurrent_hidden_state_size)
    rollouts.to(device)
    state, alive = rollouts.recurrent_hidden_states[0], torch.ones(2, 1)
    for _ in range(2):
        with torch.no_grad():
            for step in range(4):
                value, action, chance, state = policy.act(rollouts.obs[step], state, alive, True)
                seen, reward = numbers(f"seen {step}", 2, 4), numbers(f"reward {step}", 2, 1)
                rollouts.insert(seen, state, action, chance, value, reward, alive, alive)
            last = policy.get_value(rollouts.obs[-1], state, alive)
        rollouts.compute_returns(last, True, 0.99, 0.95)
        show("losses", torch.tensor(agent.update(rollouts)))
        rollouts.after_update()
    show("values", policy.get_value(rollouts.obs[1], state, alive))
