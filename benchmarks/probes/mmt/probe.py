"""Soft classification and triplet losses between a student and its teacher, and accuracy."""

import torch
from probing import numbers, show, stub

stub(
    "torchvision",
    "torchvision.transforms",
    "PIL",
    "h5py",
    "metric_learn",
    "metric_learn.base_metric",
)
stub("sklearn", "sklearn.metrics", "sklearn.metrics.base")
from mmt.evaluation_metrics import accuracy  # noqa: E402
from mmt.loss import CrossEntropyLabelSmooth, SoftEntropy, SoftTripletLoss  # noqa: E402

student, teacher = numbers("student", 6, 5).requires_grad_(), numbers("teacher", 6, 5)
labels = torch.tensor([0, 0, 3, 3, 4, 4])
losses = [
    CrossEntropyLabelSmooth(5)(student, labels),
    SoftEntropy()(student, teacher),
    SoftTripletLoss()(student, teacher, labels),
]
sum(losses).backward()
show("losses", torch.stack(losses))
show("grad", student.grad)
show("accuracy", torch.cat(accuracy(student.data, labels, topk=(1, 3))))
