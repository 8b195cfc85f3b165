"""Quantize a perceptron's activations by each of the four methods."""

from probing import fill, numbers, show, stub
from torch import nn

stub("IPython")
from utee import quant  # noqa: E402

for method in "linear", "minmax", "log", "tanh":
    model = fill(nn.Sequential(nn.Linear(4, 5), nn.ReLU(), nn.Linear(5, 3)), 0.5)
    model = quant.duplicate_model_with_quant(model, bits=5, counter=1, type=method)
    model(numbers("calibration", 6, 4))
    show(method, model(numbers("inputs", 6, 4)))
