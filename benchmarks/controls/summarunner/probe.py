"""Sentence probabilities for two documents, and the gradient of the extraction loss."""

from argparse import Namespace

from models import RNN_RNN
from probing import fill, integers, show, step
from torch import nn

args = Namespace(
    embed_num=9, embed_dim=4, hidden_size=3, seg_num=10, pos_num=6, pos_dim=2, device=None
)
model = fill(RNN_RNN(args), 0.7)
words = integers("words", 8, 5, 4) + 1
words[1::2, 2:] = 0
chances = model(words, [3, 2])
show("chances", chances)
step("loss", nn.BCELoss()(chances, integers("kept", 2, 5).float()), model.embed.weight)
