"""The trainer runs recurrent CommNet agents, sure of their moves, in a made-up game."""

from types import SimpleNamespace

import numpy as np
import torch
from comm import CommNetMLP
from probing import fill, numbers, show
from trainer import Trainer


class Game:
    def reset(self, epoch):
        self.turn = epoch
        return self.observe()

    def observe(self):
        return numbers(f"turn {self.turn}", 1, 3, 4).double()

    def step(self, actions):
        self.turn += 1
        return self.observe(), np.asarray(actions[0]) - 0.25 * self.turn, False, {}


torch.set_default_dtype(torch.float64)  # As main.py does.
args = SimpleNamespace(nagents=3, nfriendly=3, hid_size=5, comm_passes=1, recurrent=True, entr=0)
vars(args).update(continuous=False, naction_heads=[2], num_actions=[2], dim_actions=1, gamma=0.9)
vars(args).update(comm_mask_zero=False, share_weights=False, comm_init="uniform", rnn_type="LSTM")
vars(args).update(hard_attn=False, commnet=True, lrate=0.01, max_steps=3, batch_size=6)
vars(args).update(detach_gap=10, mean_ratio=0.5, normalize_rewards=False, value_coeff=0.1)
args.advantages_per_action = False
policy = fill(CommNetMLP(args, 4), 0.8)
policy.heads[0].weight.data.mul_(1e6)
trainer = Trainer(args, policy, Game())
for epoch in range(2):
    stats = trainer.train_batch(epoch)
    print(stats["reward"].tolist(), f"{stats['value_loss']:.5f}")
show("encoder", policy.encoder.weight)
