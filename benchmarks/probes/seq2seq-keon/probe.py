"""The repository's training and evaluation loops on two batches."""

import random
from argparse import Namespace

import torch
from probing import DEVICE, fill, integers, show, stub

stub("spacy", "torchtext", "torchtext.data", "torchtext.datasets")
import train  # noqa: E402
from model import Decoder, Encoder, Seq2Seq  # noqa: E402

random.seed(0)
model = fill(Seq2Seq(Encoder(9, 4, 5, 2, dropout=0), Decoder(4, 5, 8, dropout=0)), 0.8).to(DEVICE)
batches = [
    Namespace(
        src=(integers(name, 9, 4, 3).cpu(), None), trg=(integers(name + "t", 8, 5, 3).cpu(), None)
    )
    for name in "ab"
]
field = Namespace(vocab=Namespace(stoi={"<pad>": 1}))
train.train(1, model, torch.optim.SGD(model.parameters(), 0.1), batches, 8, 1.0, field, field)
print(train.evaluate(model, batches, 8, field, field))
show("attention", model.decoder.attention.v)
