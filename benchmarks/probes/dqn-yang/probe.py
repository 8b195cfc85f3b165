"""Twelve steps of the repository's own double Q-learning loop on a scripted game."""

import io
import random
import sys
from argparse import Namespace
from contextlib import redirect_stdout
from types import SimpleNamespace
from unittest import mock

import numpy as np
import torch
from probing import fill, numbers, show, stub
from torch import nn

stub("gym", "gym.spaces", "logger", "utils.gym_setup")
spaces = sys.modules["gym"].spaces
spaces.Box = spaces.Discrete = Namespace
import learn  # noqa: E402


def frame(name):
    return (numbers(name, 2, 2, 1).abs() * 255).byte().numpy()


class Values(nn.Conv2d):
    def forward(self, frames):
        return super().forward(frames).flatten(1)


nets = [fill(Values(2, 3, 2)), fill(Values(2, 3, 2), 0.5)]
game = SimpleNamespace(
    observation_space=Namespace(shape=(2, 2, 1)),
    action_space=Namespace(n=3),
    reset=lambda: frame("start"),
    step=lambda action: (frame(str(int(action))), int(action) - 0.5, False, None),
)
learn.get_wrapper_by_name = lambda *_: SimpleNamespace(get_episode_rewards=list)
learn.os, learn.time, torch.save = mock.Mock(), mock.MagicMock(), mock.Mock()
random.seed(0)
np.random.seed(0)
with redirect_stdout(io.StringIO()):
    learn.dqn_learning(
        game,
        "",
        mock.Mock(side_effect=nets),
        learn.OptimizerSpec(torch.optim.SGD, {"lr": 0.1}),
        learn.LinearSchedule(8, 0.1),
        lambda _, t: t > 11,
        20,
        3,
        0.9,
        5,
        1,
        2,
        2,
        True,
    )
for net in nets:
    show("weights", net.weight)
