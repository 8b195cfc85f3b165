"""DAMSM's word and sentence losses on encoded captions, two of which share a class."""

import sys
from argparse import Namespace

import numpy as np
import torch
from probing import fill, numbers, show, stub

sys.path.insert(0, "code")
stub("torchvision", "easydict")
sys.modules["easydict"].EasyDict = Namespace
from miscc.config import cfg  # noqa: E402
from miscc.losses import sent_loss, words_loss  # noqa: E402
from model import RNN_ENCODER  # noqa: E402

cfg.CUDA = False
encoder = fill(RNN_ENCODER(9, ninput=4, drop_prob=0.0, nhidden=6), scale=0.9)
captions, lengths = (
    torch.tensor([[3, 8, 1, 5], [2, 7, 4, 0], [6, 3, 0, 0]]),
    torch.tensor([4, 3, 2]),
)
words, sentences = encoder(captions, lengths, encoder.init_hidden(3))
regions, codes = numbers("regions", 3, 6, 2, 2).requires_grad_(), numbers("codes", 3, 6)
matches, classes = torch.arange(3), np.array([5, 2, 5])

*by_word, maps = words_loss(regions, words, matches, lengths, classes, 3)
losses = torch.stack([*by_word, *sent_loss(codes, sentences, matches, classes, 3)])
losses.sum().backward()
show("losses", losses)
show("attention", maps[0])
show("grad regions", regions.grad)
show("grad words", encoder.encoder.weight.grad)
