"""The evaluation worker plays two episodes of a made-up game and reports its noise scales."""

import contextlib
import io
import re
import sys
from types import SimpleNamespace

from probing import fill, numbers, stub

stub("gym", "plotly", "plotly.graph_objs")
from model import ActorCritic  # noqa: E402
from test import test  # noqa: E402


class Game:
    observation_space, action_space = SimpleNamespace(shape=(4,)), SimpleNamespace(n=3)

    def __init__(self):
        self.moves = []

    def seed(self, seed):
        pass

    def reset(self):
        return numbers(f"state {self.moves}", 4).numpy() * 3

    def step(self, action):
        self.moves.append(int(action))
        return self.reset(), self.moves[-1] + 0.5, len(self.moves) % 4 == 0, {}


game = sys.modules["gym"].make.return_value = Game()
args = SimpleNamespace(seed=1, env="game", hidden_size=6, sigma_init=0.017, no_noise=False, T_max=9)
vars(args).update(evaluation_episodes=2, render=False, max_episode_length=9, evaluate=True)
shared = fill(ActorCritic(game.observation_space, game.action_space, 6, 0.017, False), 1.0)
with contextlib.redirect_stdout(io.StringIO()) as report:
    test(0, args, SimpleNamespace(value=lambda: 0), shared)
print(game.moves)
for line in report.getvalue().splitlines():
    print(*(f"{float(value):.5f}" for value in re.findall(r": ([\d.]+)", line)))
