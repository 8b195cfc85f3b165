"""The gradient magnitude losses, then a low-shot classifier's own training and evaluation."""

from argparse import Namespace
from types import SimpleNamespace

import torch
from probing import DEVICE, fill, given, integers, numbers, show, step, stub
from torch import nn

stub("h5py", "generation")
import losses  # noqa: E402
import low_shot  # noqa: E402

features, labels = given("features", 6, 4), integers("labels", 7, 6)
scores = features.mm(numbers("classifier", 4, 7).to(DEVICE))
show("sgm", losses.SGMLoss(7)(features, scores, None, labels))
step("batch sgm", losses.BatchSGMLoss(7)(features, scores, None, labels), features)
batch = numbers("shots", 14, 4), torch.arange(14) % 7
shots = SimpleNamespace(featdim=lambda: 4, get_sample=lambda _: batch)
nn.Linear.reset_parameters = fill
model = low_shot.training_loop(shots, 7, Namespace(lr=0.5, momentum=0.9, wd=0.001), 14, 101)
print(*low_shot.eval_loop([batch], model, [0, 1, 2], [3, 4, 5, 6]))
