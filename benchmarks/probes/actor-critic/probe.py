"""Two updates of the deterministic actor and its critic from the replay buffer."""

import numpy as np
import torch
from probing import fill, numbers, show, stub

stub("matplotlib", "matplotlib.pyplot")
import buffer  # noqa: E402
import train  # noqa: E402

memory = buffer.MemoryBuffer(10)
for step in range(6):
    state, action, reward, following = np.split(numbers(str(step), 9).numpy(), [3, 5, 6])
    memory.add(state, action, reward[0], following)
trainer = train.Trainer(3, 2, 1.0, memory)
for net in trainer.actor, trainer.target_actor, trainer.critic, trainer.target_critic:
    fill(net, scale=0.2)
for _ in range(2):
    trainer.optimize()
    show("grad actor", trainer.actor.fc1.weight.grad)
show("action", torch.from_numpy(trainer.get_exploitation_action(numbers("state", 3).numpy())))
