"""A worker pushes three short rollouts to the global network through the shared Adam."""

import numpy as np
from probing import fill, numbers, show, stub

stub("gym")
from discrete_A3C import Net  # noqa: E402
from shared_adam import SharedAdam  # noqa: E402
from utils import push_and_pull  # noqa: E402

shared, worker = fill(Net(4, 2), scale=0.2), fill(Net(4, 2), scale=0.2)
optimizer = SharedAdam(shared.parameters(), lr=0.01, betas=(0.92, 0.999))
for rollout in range(3):
    *states, last = numbers(f"states {rollout}", 5, 4).numpy()
    actions, rewards = list(np.array([0, 1, 1, rollout % 2], dtype="int64")), [1.0, 1.0, 0.5, -1.0]
    push_and_pull(optimizer, worker, shared, rollout == 2, last, states, actions, rewards, 0.9)
    logits, values = worker(numbers("test", 3, 4))
    show("logits", logits)
    show("values", values)
