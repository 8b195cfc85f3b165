"""The agent acts without noise, stores what it sees, and replays all of it twice."""

from argparse import Namespace

from probing import fill, numbers, show, stub

stub("ipdb")
from ddpg import DDPG  # noqa: E402

args = Namespace(seed=0, hidden1=6, hidden2=5, init_w=0.1, prate=0.01, rate=0.01, rmsize=20,
                 window_length=1, ou_theta=0.15, ou_mu=0.0, ou_sigma=0.0, bsize=6, tau=0.1,
                 discount=0.9, epsilon=100)  # fmt: skip
agent = DDPG(3, 2, args)
for network in agent.actor, agent.actor_target, agent.critic, agent.critic_target:
    fill(network, scale=0.8)

states = numbers("states", 8, 3).numpy()
agent.reset(states[0])
for step, reward in enumerate(numbers("rewards", 7).tolist()):
    agent.select_action(states[step])
    agent.observe(reward, states[step + 1], False)

for _ in range(2):
    agent.update_policy()  # A batch is the whole memory, so the order of sampling cannot matter.
    show("actor", agent.actor.fc1.weight)
    show("critic", agent.critic.fc2.weight)
show("target critic", agent.critic_target.fc3.weight)
print("target has gradients:", agent.critic_target.fc3.weight.grad is not None)
