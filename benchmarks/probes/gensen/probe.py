"""Load pretrained word vectors into the sentence encoder and pool a padded batch."""

import torch
from probing import fill, numbers, show, stub

stub("h5py", "nltk", "sklearn", "sklearn.linear_model")
from gensen import Encoder  # noqa: E402

mps = hasattr(torch.backends, "mps") and torch.backends.mps.is_available()
device = "cuda" if torch.cuda.is_available() else "mps" if mps else "cpu"
encoder = fill(Encoder(9, 4, 3, 1), scale=0.8)
encoder.set_pretrained_embeddings(numbers("vectors", 9, 4).numpy())
encoder = encoder.to(device)
words = torch.tensor([[3, 7, 4, 8], [6, 5, 2, 0], [1, 4, 0, 0]]).to(device)
for pool in "last", "max":
    sentences = encoder(words, [4, 3, 2], pool=pool)
    sentences.sum().backward()
    show(pool, sentences)
    show("grad", encoder.encoder.weight_ih_l0.grad)
