"""Teach the Transformer two sentence pairs, then translate them with its beam search."""

import sys
from argparse import Namespace

import torch
from probing import fill, show, stub
from torch.nn import functional

stub("torchtext")
sys.modules["torchtext"].data.Iterator = object
from Batch import create_masks  # noqa: E402
from Beam import beam_search  # noqa: E402
from Models import get_model  # noqa: E402

device = "cuda" if torch.cuda.is_available() else "cpu"
options = Namespace(d_model=8, heads=2, n_layers=1, dropout=0.0, load_weights=None, k=2, max_len=7,
                    src_pad=0, trg_pad=0, device=0 if device == "cuda" else -1)  # fmt: skip
words = ["<pad>", "<sos>", "<eos>", "un", "deux", "trois", "quatre"]
field = Namespace(vocab=Namespace(itos=words, stoi={word: n for n, word in enumerate(words)}))
model = fill(get_model(options, 7, 7), scale=0.6).eval()
source = torch.tensor([[3, 4, 5], [6, 3, 0]]).to(device)
target = torch.tensor([[1, 5, 4, 3, 2], [1, 3, 6, 2, 0]]).to(device)
optimizer = torch.optim.Adam(model.parameters(), lr=0.04)

for step in range(25):
    scores = model(source, target[:, :-1], *create_masks(source, target[:, :-1], options))
    loss = functional.cross_entropy(scores.view(-1, 7), target[:, 1:].reshape(-1), ignore_index=0)
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    if step == 0:  # Later losses magnify rounding differences.
        show("loss", loss)
for sentence in source:
    print("translation:", beam_search(sentence.unsqueeze(0), model, field, field, options))
