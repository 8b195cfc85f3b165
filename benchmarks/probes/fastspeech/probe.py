"""A training step of a narrow FastSpeech on two utterances with given durations."""

import sys

import torch
from probing import fill, numbers, show, stub
from torch import nn

stub("numba", "text", "text.symbols")
sys.modules["numba"].jit = lambda **_: lambda function: function
import hparams  # noqa: E402

vars(hparams).update(
    num_mels=6, vocab_size=12, max_seq_len=20, dropout=0.0, duration_predictor_filter_size=5
)
for side in "encoder", "decoder":
    vars(hparams).update({side + "_dim": 8, side + "_n_layer": 1, side + "_conv1d_filter_size": 6})
from loss import DNNLoss  # noqa: E402
from model import FastSpeech  # noqa: E402

device = "cuda" if torch.cuda.is_available() else "cpu"
model = fill(FastSpeech(), scale=0.6).to(device)
for layer in model.modules():
    if isinstance(layer, nn.Dropout):
        layer.p = 0.0


def rows(*values):
    return torch.tensor(values).to(device)


durations = rows([2, 1, 3, 1], [1, 3, 1, 0]).int()
frames = rows([1, 2, 3, 4, 5, 6, 7], [1, 2, 3, 4, 5, 0, 0])
outputs = model(
    rows([3, 9, 5, 7], [4, 11, 2, 0]), rows([1, 2, 3, 4], [1, 2, 3, 0]), frames, 7, durations
)
losses = torch.stack(DNNLoss()(*outputs, numbers("mel", 2, 7, 6).to(device), durations))
losses.sum().backward()
show("mel", outputs[0])
show("refined mel", outputs[1])
show("losses", losses)
show("grad characters", model.encoder.src_word_emb.weight.grad)
