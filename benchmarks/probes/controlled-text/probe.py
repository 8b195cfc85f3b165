"""The sentence VAE's losses, soft generation, and sampling at a temperature near zero."""

from unittest import mock

import numpy as np
import torch
from ctextgen.model import RNN_VAE
from probing import fill, numbers, show

np.random.seed(0)
model = fill(RNN_VAE(9, 4, 3, 2, max_sent_len=5), scale=1.0)
sentences = torch.tensor([[2, 2, 2], [4, 7, 5], [6, 8, 4], [5, 3, 8], [3, 1, 3]])
with mock.patch("torch.randn", lambda *shape: numbers("noise", *shape)):
    reconstruction, divergence = model(sentences)
(reconstruction + divergence).backward()
show("reconstruction", reconstruction)
show("divergence", divergence)
show("grad words", model.word_emb.weight.grad)
code, attribute = numbers("code", 1, 3), torch.tensor([[0.0, 1.0]])
show("soft words", model.sample_soft_embed(code, attribute))
print("sampled", model.sample_sentence(code, attribute, raw=True, temp=1e-4).tolist())
