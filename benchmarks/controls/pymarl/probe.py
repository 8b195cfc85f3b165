"""Store two episodes in the replay buffer and take two QMIX updates on them."""

import sys
from argparse import Namespace

import torch
from probing import fill, numbers

sys.path.insert(0, "src")
from components.episode_buffer import EpisodeBatch, ReplayBuffer
from components.transforms import OneHot
from controllers import BasicMAC
from learners.q_learner import QLearner

options = Namespace(
    n_agents=2,
    n_actions=3,
    state_shape=4,
    agent="rnn",
    rnn_hidden_dim=5,
    agent_output_type="q",
    action_selector="epsilon_greedy",
    epsilon_start=1.0,
    epsilon_finish=0.05,
    epsilon_anneal_time=100,
    obs_last_action=True,
    obs_agent_id=True,
    mixer="qmix",
    mixing_embed_dim=3,
    double_q=True,
    gamma=0.99,
    lr=0.005,
    optim_alpha=0.99,
    optim_eps=1e-5,
    grad_norm_clip=10,
    target_update_interval=9,
    learner_log_interval=1,
)
scheme = {
    "state": {"vshape": 4},
    "obs": {"vshape": 3, "group": "agents"},
    "actions": {"vshape": (1,), "group": "agents", "dtype": torch.long},
    "avail_actions": {"vshape": (3,), "group": "agents", "dtype": torch.int},
    "reward": {"vshape": (1,)},
    "terminated": {"vshape": (1,), "dtype": torch.uint8},
}
groups, encode = {"agents": 2}, {"actions": ("actions_onehot", [OneHot(3)])}
buffer, episodes = (
    kind(scheme, groups, 2, 4, preprocess=encode) for kind in (ReplayBuffer, EpisodeBatch)
)
for step in range(4):
    seen = {
        name: numbers(f"{name} {step}", 2, *shape).tolist()
        for name, shape in (("state", [4]), ("obs", [2, 3]), ("reward", [1]))
    }
    seen.update(
        actions=[[step % 3, 1], [0, step % 2]],
        avail_actions=[[[1, 1, 1], [1, 1, 0]]] * 2,
        terminated=[[step == 2]] * 2,
    )
    episodes.update(seen, ts=step)
buffer.insert_episode_batch(episodes)

agents = BasicMAC(buffer.scheme, groups, options)
learner = QLearner(
    agents,
    buffer.scheme,
    Namespace(log_stat=lambda name, value, _: print(f"{name} {float(value):.5g}")),
    options,
)
for network in agents.agent, learner.target_mac.agent, learner.mixer, learner.target_mixer:
    fill(network, scale=0.7)
for step in range(2):
    learner.train(buffer.sample(2), step, step)
