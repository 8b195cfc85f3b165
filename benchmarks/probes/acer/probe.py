"""Three on-policy updates of a worker that shares its gradients with the main model."""

from argparse import Namespace

import torch
from probing import fill, numbers, show, stub

stub("gym", "plotly", "plotly.graph_objs", "plotly.graph_objs.scatter")
import train  # noqa: E402
from model import ActorCritic  # noqa: E402

worker, shared, average = (
    fill(ActorCritic(Namespace(shape=(3,)), Namespace(n=2), 4), 0.8) for _ in range(3)
)
optimizer = torch.optim.SGD(shared.parameters(), 0.1)
args = Namespace(
    discount=0.99,
    trace_max=10,
    trust_region=False,
    entropy_weight=1e-4,
    max_gradient_norm=40,
    lr_decay=False,
    trust_region_decay=0.99,
)
for episode in "abc":
    worker.load_state_dict(shared.state_dict())
    policies, values, baselines, _ = zip(
        *[worker(numbers(episode + time, 1, 3), None) for time in "01"]
    )
    actions, rewards = [torch.tensor([[0]]), torch.tensor([[1]])], list(numbers(episode, 2, 1, 1))
    train._train(
        args,
        None,
        worker,
        shared,
        average,
        optimizer,
        policies,
        values,
        baselines,
        actions,
        rewards,
        torch.zeros(1, 1),
        None,
    )
    show("critic", shared.fc_critic.bias)
