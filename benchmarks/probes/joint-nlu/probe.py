"""The repository's own training function on five padded sentences, with fixed weights."""

import random
import tempfile
from argparse import Namespace

import model
import train
from probing import fill, integers

sentences = integers("words", 5, 5, 4) + 3
sentences[::2, -1] = 0
tags = integers("tags", 5, 5, 4) + 1
rows = [(sentences[i : i + 1], tags[i : i + 1], tags[i, :1] % 3) for i in range(5)]
words = {"<SOS>": 2, **dict.fromkeys("abcdefg")}
train.preprocessing = lambda *_: (rows, words, range(6), range(3))
random.shuffle = lambda _: None
model.Encoder.init_weights = model.Decoder.init_weights = fill
with tempfile.TemporaryDirectory() as folder:
    train.train(
        Namespace(
            file_path="",
            max_length=4,
            embedding_size=3,
            hidden_size=3,
            learning_rate=0.05,
            step_size=3,
            batch_size=2,
            model_dir=folder,
        )
    )
