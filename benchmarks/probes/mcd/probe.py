"""The solver's three-step training and its test on made-up digits, then gradient reversal."""

import sys
from argparse import Namespace

import torch
from probing import fill, numbers, show, stub

sys.path.insert(0, "classification")
stub("datasets", "datasets.dataset_read")
stub("syndig2svhn", "model.syndig2svhn")  # It is imported, but was never committed.
labels = torch.tensor([0, 3, 7, 9])
batch = {"S": numbers("source", 4, 1, 28, 28), "T": numbers("target", 4, 1, 28, 28)}
batch.update(S_label=labels, T_label=labels)
sys.modules["datasets.dataset_read"].dataset_read.return_value = [batch], [batch]
from solver import Solver  # noqa: E402

args = Namespace(use_abs_diff=False, eval_only=False)
solver = Solver(args, batch_size=4, source="usps", optimizer="momentum", num_k=2)
fill(solver.G)
for classifier, scale in ((solver.C1, 0.3), (solver.C2, 0.5)):
    fill(classifier, scale).prob = 0.0
solver.train(0)
solver.test(0)

features = numbers("features", 4, 768).to(solver.C1.fc1.weight.device).requires_grad_()
solver.C1.set_lambda(0.5)
solver.C1(features, reverse=True).pow(2).sum().backward()
show("reversed grad", features.grad)
