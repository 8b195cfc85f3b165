"""A teacher-forced step on two sentences of unequal length, with the attention masked."""

import sys
from unittest import mock

import torch
from probing import fill, numbers, show
from torch import nn
from torch.nn import functional

sys.modules["tacotron_pytorch.version"] = mock.Mock(__version__="0")  # setup.py writes it.
from tacotron_pytorch import Tacotron  # noqa: E402

model = fill(
    Tacotron(9, embedding_dim=6, mel_dim=4, linear_dim=7, r=2, use_memory_mask=True), scale=0.1
).eval()
for layer in model.modules():
    if isinstance(layer, nn.BatchNorm1d):
        layer.weight.data += 1
target = numbers("mel", 2, 6, 4)
mel, linear, alignments = model(
    torch.tensor([[3, 8, 1, 5, 2], [4, 7, 6, 0, 0]]), target, input_lengths=[5, 3]
)
(functional.l1_loss(mel, target) + linear.pow(2).mean()).backward()
show("mel", mel)
show("linear", linear)
show("alignments", alignments)
show("grad embedding", model.embedding.weight.grad)
show("grad memory", model.decoder.memory_layer.weight.grad)
