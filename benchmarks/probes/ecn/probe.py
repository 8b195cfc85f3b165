"""The invariance loss without and with neighbours; each backward pass updates the memory."""

import torch
from probing import fill, numbers, show, stub
from torch.nn import functional

stub(
    "reid.datasets",
    "reid.evaluation_metrics",
    "reid.models",
    "reid.utils",
    "reid.evaluators",
    "reid.trainers",
)
from reid.loss import InvNet  # noqa: E402

memory = fill(InvNet(5, 9, beta=0.5, knn=3, alpha=0.05))
for epoch in 2, 6, 7:
    features = numbers(f"features {epoch}", 4, 5).requires_grad_()
    loss = memory(functional.normalize(features), torch.tensor([1, 7, 4, epoch]), epoch=epoch)
    loss.backward()
    show("loss", loss)
    show("grad features", features.grad)
    show("memory", memory.em)
