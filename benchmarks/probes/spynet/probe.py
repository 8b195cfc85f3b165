"""Optical flow between two small frames, by the network that run.py builds when imported."""

import torch
from probing import numbers, show, stub

mps = hasattr(torch.backends, "mps") and torch.backends.mps.is_available()
device = "cuda" if torch.cuda.is_available() else "mps" if mps else "cpu"
weights, widths = {}, [8, 32, 64, 32, 16, 2]
for level in range(6):
    for layer in range(5):
        name = f"moduleBasic.{level}.moduleBasic.{2 * layer}"
        weights[f"{name}.weight"] = numbers(name, widths[layer + 1], widths[layer], 7, 7) * 0.06
        weights[f"{name}.bias"] = numbers(name, widths[layer + 1]) * 0.1
torch.save(weights, "network-sintel-final.pytorch")
stub("PIL", "PIL.Image")
import run  # noqa: E402

first, second = (numbers(name, 1, 3, 24, 40).abs().to(device) for name in ("first", "second"))
show("flow", run.moduleNetwork(first, second))
show("warped", run.Backward(second, numbers("flow", 1, 2, 24, 40).to(device) * 3))
