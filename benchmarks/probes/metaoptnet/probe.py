"""The ridge regression and prototype heads on a few-shot task, forward and backward."""

import torch
from probing import numbers, show, stub

stub("qpth", "qpth.qp")
from models.classification_heads import ClassificationHead  # noqa: E402

mps = hasattr(torch.backends, "mps") and torch.backends.mps.is_available()
device = "cuda" if torch.cuda.is_available() else "mps" if mps else "cpu"
labels = torch.tensor([[0, 1, 2, 0, 1, 2], [2, 2, 1, 1, 0, 0]]).to(device)
for learner in ("R2D2", "ProtoNet"):
    head = ClassificationHead(base_learner=learner).to(device)
    support = (numbers("support", 2, 6, 5) * 4).to(device).requires_grad_()
    logits = head(numbers("query", 2, 4, 5).to(device), support, labels, 3, 2)
    logits.pow(2).sum().backward()
    show(learner, logits)
    show("grad support", support.grad)
