"""The BiLSTM relation extractor on two documents of different lengths."""

import sys
from argparse import Namespace

import torch
from probing import DEVICE, fill, given, integers, numbers, step

sys.path.insert(0, "code")
from models import BiLSTM

config = Namespace(
    data_word_vec=numbers("vectors", 9, 4).numpy(),
    entity_type_size=2,
    coref_size=2,
    max_length=6,
    keep_prob=1,
    dis_size=2,
    relation_num=3,
)
model = fill(BiLSTM(config), 0.1).to(DEVICE)
words, lengths = integers("words", 6, 2, 5), torch.tensor([5, 3]).to(DEVICE)
heads, tails, distances = (
    given("heads", 2, 3, 5),
    given("tails", 2, 3, 5),
    integers("distances", 20, 2, 3),
)
step(
    "relations",
    model(words, words, words, None, lengths, heads, tails, None, distances, 19 - distances),
    model.rnn.init_c[0],
)
