"""A worker shares its gradients with the shared model once, and the shared Adam steps thrice."""

from probing import fill, numbers, show, stub
from torch import nn

stub("envs", "torchvision")
from my_optim import SharedAdam  # noqa: E402
from train import ensure_shared_grads  # noqa: E402

shared, worker = fill(nn.Linear(3, 2)), nn.Linear(3, 2)
optimizer = SharedAdam(shared.parameters(), lr=0.1, weight_decay=0.1)
optimizer.share_memory()
for step in range(3):
    worker.load_state_dict(shared.state_dict())
    optimizer.zero_grad()
    worker(numbers(str(step), 4, 3)).pow(2).sum().backward()
    ensure_shared_grads(worker, shared)
    optimizer.step()
    show("weight", shared.weight)
