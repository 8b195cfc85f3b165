"""Position encodings with one rate and with a rate per speaker, and incremental convolution."""

import sys

import torch
from probing import fill, numbers, show, stub

stub("deepvoice3_pytorch.version")  # setup.py writes it.
sys.modules["deepvoice3_pytorch.version"].__version__ = "0"
from deepvoice3_pytorch.conv import Conv1d  # noqa: E402
from deepvoice3_pytorch.modules import GradMultiply, SinusoidalEncoding  # noqa: E402

encoding = SinusoidalEncoding(6, 4)
positions = torch.tensor([[1, 2, 3], [4, 5, 0]])
for rate in 1.4, torch.tensor([0.5, 2.0]):
    encoded = encoding(positions, rate)
    GradMultiply.apply(encoded, 0.5).sum().backward()
    show("encoded", encoded)
show("grad", encoding.weight.grad)

conv = fill(Conv1d(2, 3, 3, dilation=2)).eval()
for step in range(3):
    show("frame", conv.incremental_forward(numbers(str(step), 2, 1, 2)))
