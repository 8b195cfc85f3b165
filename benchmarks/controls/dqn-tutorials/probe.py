"""A DQN agent learns from replayed frames, picking unfinished episodes with a uint8 mask."""

import random
import tempfile
from types import SimpleNamespace

from agents.DQN import Model
from probing import fill, numbers, show
from utils.hyperparameters import Config

random.seed(0)
config = Config()
config.BATCH_SIZE, config.LEARN_START = 4, 4
game = SimpleNamespace(
    observation_space=SimpleNamespace(shape=(1, 36, 36)), action_space=SimpleNamespace(n=3)
)
frames = numbers("frames", 7, 1, 36, 36).numpy()
with tempfile.TemporaryDirectory() as folder:
    agent = Model(env=game, config=config, log_dir=folder)
    fill(agent.model, 0.1)
    fill(agent.target_model, 0.12)
    for i in range(6):
        agent.update(frames[i], i % 3, i / 4, frames[i + 1] if i % 3 else None, i)
show("loss", agent.compute_loss(agent.prep_minibatch()))
show("grad", agent.model.fc2.weight.grad)
