"""The trainer with the OIM and triplet losses, then features and distances for retrieval."""

import torch
from probing import fill, numbers, show, stub

stub("h5py", "metric_learn", "metric_learn.base_metric", "sklearn", "sklearn.metrics", "PIL",
     "torchvision", "torchvision.transforms")  # fmt: skip
from reid.evaluators import extract_features, pairwise_distance  # noqa: E402
from reid.loss import OIMLoss, TripletLoss  # noqa: E402
from reid.trainers import Trainer  # noqa: E402

mps = hasattr(torch.backends, "mps") and torch.backends.mps.is_available()
device = "cuda" if torch.cuda.is_available() else "mps" if mps else "cpu"
model = fill(torch.nn.Linear(7, 5), scale=0.8).to(device)
names, people = list("abcdef"), torch.tensor([0, 0, 1, 1, 2, 2])
batches = [(numbers(name, 6, 7).to(device), names, people, None) for name in ("first", "second")]
optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
oim = OIMLoss(5, 3, scalar=3.0).to(device)
for label, criterion in (("oim", oim), ("triplet", TripletLoss(margin=0.5))):
    Trainer(model, criterion).train(0, batches, optimizer, print_freq=10)
    show(f"grad after {label}", model.weight.grad)
show("lookup table", oim.lut)

features, _ = extract_features(model, batches[:1], print_freq=10)
entries = [(name, 0, 0) for name in names]
show("distances", pairwise_distance(features, entries[:2], entries[2:]))
