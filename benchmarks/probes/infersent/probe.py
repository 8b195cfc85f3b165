"""The sentence encoder with both kinds of pooling, on a padded batch and through encode()."""

import sys

import numpy as np
import torch
from models import InferSent
from probing import fill, numbers, show

if "--no_cuda" in sys.argv:
    device = "cpu"
elif torch.cuda.is_available():
    device = "cuda"
elif hasattr(torch.backends, "mps") and torch.backends.mps.is_available():
    device = "mps"
else:
    device = "cpu"

for pooling in "max", "mean":
    config = {
        "bsize": 3,
        "word_emb_dim": 4,
        "enc_lstm_dim": 3,
        "pool_type": pooling,
        "dpout_model": 0.0,
    }
    model = fill(InferSent(config), scale=1.0).to(device)

    sentences = model((numbers("words", 5, 3, 4).to(device), np.array([2, 5, 3])))
    (sentences * numbers("upstream", 3, 6).to(device)).sum().backward()
    show(pooling, sentences)
    show(pooling + " grad", model.enc_lstm.weight_ih_l0.grad)

    # Equal lengths: encode() makes one array of sentences, and NumPy now refuses ragged ones.
    vocabulary = ["<s>", "</s>", "cats", "dogs", "birds", "sing", "sleep"]
    model.word_vec = {word: numbers(word, 4).numpy() for word in vocabulary}
    encoded = model.encode(["cats sleep", "birds sing", "dogs sing"], tokenize=False)
    show(pooling + " encoded", torch.from_numpy(encoded))
