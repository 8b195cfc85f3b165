"""Each recurrent classifier takes a training step, then classifies a single sentence."""

import sys

import torch
from models.LSTM import LSTMClassifier
from models.LSTM_Attn import AttentionModel
from models.RCNN import RCNN
from models.RNN import RNN
from models.selfAttention import SelfAttention
from probing import fill, numbers, show
from torch.nn import functional

device = sys.argv[1]
sentences = torch.tensor([[3, 7, 1, 4], [2, 8, 5, 0]]).to(device)

for classifier in LSTMClassifier, AttentionModel, RCNN, RNN, SelfAttention:
    model = fill(classifier(2, 3, 4, 9, 5, numbers("vectors", 9, 5))).to(device)
    scores = model(sentences)
    functional.cross_entropy(scores, torch.tensor([2, 0]).to(device)).backward()
    show(classifier.__name__, scores)
    show("grad", model.label.weight.grad)
    show("single", model.eval()(sentences[:1], 1))
