"""The piecewise convolutional relation classifier on a bag of two sentences."""

from types import SimpleNamespace
from unittest import mock

import torch
from models import PCNN_ONE
from probing import fill, numbers, show
from torch import nn

device = "cuda" if torch.cuda.is_available() else "cpu"
options = SimpleNamespace(
    vocab_size=9,
    word_dim=4,
    pos_size=9,
    pos_dim=4,
    filters_num=3,
    filters=[3],
    use_pcnn=True,
    use_gpu=device == "cuda",
    rel_num=4,
    drop_out=0.0,
    norm_emb=True,
    w2v_path="words",
    p1_2v_path="head",
    p2_2v_path="tail",
)
with mock.patch("numpy.load", lambda path: numbers(path, 9, 4).numpy()):
    model = PCNN_ONE(options)
fill(model.convs)
fill(model.linear)
model.to(device)
words = (torch.arange(12) * 5 % 9).view(2, 6).to(device)
positions = (torch.arange(24) % 7).view(2, 2, 6).to(device)
pieces = torch.tensor([[1, 1, 2, 2, 3, 3], [1, 2, 2, 3, 3, 0]]).to(device)
logits = model([None, None, words, positions, None, pieces])
nn.functional.cross_entropy(logits, torch.tensor([2, 1]).to(device)).backward()
show("logits", logits)
show("grad", model.convs[0].weight.grad)
