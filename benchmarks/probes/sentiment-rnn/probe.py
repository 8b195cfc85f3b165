"""An LSTM with windowed attention classifies a batch of sentences."""

from argparse import Namespace

import torch
from models.rnn import BasicRNN
from probing import fill, numbers, show
from torch import nn

options = Namespace(
    embedding_size=4,
    rnn_type="LSTM",
    rnn_size=5,
    rnn_layers=1,
    cuda=False,
    model_type="ATT-RNN",
    attention_width=2,
    aggregation="mean",
)
model = fill(BasicRNN(options, 9), scale=1.0)
words = (numbers("words", 5, 3).abs() * 9).long()
scores, _ = model(words, model.init_hidden(3))
nn.functional.cross_entropy(scores, torch.tensor([2, 0, 1])).backward()
show("scores", scores)
show("grad words", model.encoder.weight.grad)
show("grad attention", model.AttentionLayer.weight_W.grad)
