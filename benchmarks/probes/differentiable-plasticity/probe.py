"""Show the plastic network two labelled characters, then ask about a third."""

import sys

import torch
from probing import DEVICE, fill, numbers, show, step, stub

stub("click", "skimage", "matplotlib", "matplotlib.pyplot")
sys.path.insert(0, "omniglot")
from omniglot import Network  # noqa: E402

net = fill(
    Network(
        {"rule": "oja", "flare": 0, "nbf": 4, "nbclasses": 2, "alpha": "free", "activ": "tanh"}
    ),
    0.6,
)
trace = net.initialZeroHebb()
for name, label in zip("abc", ([1.0, 0], [0, 1.0], [0.0, 0])):
    answer, trace = net(
        numbers(name, 1, 1, 31, 31).to(DEVICE), torch.tensor([label]).to(DEVICE), trace
    )
show("trace", trace)
step("answer", answer, net.alpha)
