"""The masked encoder and causal decoder on two padded utterances."""

import sys

import torch
from probing import fill, numbers, show, stub
from torch import nn

stub("librosa", "text", "text.symbols")
sys.modules["text.symbols"].symbols = "_abcdefgh"
import hyperparams  # noqa: E402

vars(hyperparams).update(num_mels=5, hidden_size=8, embedding_size=6)
from network import Model  # noqa: E402

model = fill(Model(), scale=0.6)
for layer in model.modules():
    if isinstance(layer, nn.Dropout):
        layer.p = 0.0
text, text_positions = (
    torch.tensor([[3, 8, 1, 5], [2, 7, 0, 0]]),
    torch.tensor([[1, 2, 3, 4], [1, 2, 0, 0]]),
)
frame_positions = torch.tensor([[1, 2, 3, 4, 5], [1, 2, 3, 0, 0]])
mel, refined, alignments, _, _, causal = model(
    text, numbers("mel", 2, 5, 5), text_positions, frame_positions
)
(mel.pow(2).mean() + refined.pow(2).mean()).backward()
show("refined", refined)
show("alignment", alignments[0])
show("causal attention", causal[0])
show("grad", model.decoder.mel_linear.linear_layer.weight.grad)
