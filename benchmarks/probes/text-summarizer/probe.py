"""Encode two articles and decode summaries with a beam and the pointer mechanism."""

import numpy as np
import torch
from probing import DEVICE, fill, show, stub

stub("tensorflow", "tensorflow.core", "tensorflow.core.example")
from beam_search import beam_search  # noqa: E402
from data_util import config  # noqa: E402
from model import Model  # noqa: E402

config.hidden_dim, config.emb_dim, config.vocab_size, config.max_dec_steps, config.beam_size = (
    4,
    3,
    8,
    4,
    3,
)
model = fill(Model(), 2.0)
words = torch.tensor([[4, 7, 5, 6], [6, 5, 1, 1]]).to(DEVICE)
encoded, state = model.encoder(model.embeds(words), np.array([4, 2]))
show("encoded", encoded)
with torch.no_grad():
    context = torch.zeros(2, 8).to(DEVICE)
    print(beam_search(state, encoded, (words != 1).float(), context, None, words, model, 2, 3, 1))
