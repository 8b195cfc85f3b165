"""Three decoding steps that copy from a source with a repeated word."""

import numpy as np
import torch
from models.copynet import CopyDecoder, CopyEncoder
from probing import fill, show
from torch import nn

encoder, decoder = fill(CopyEncoder(8, 4, 3), scale=1.0), fill(CopyDecoder(8, 4, 3), scale=1.0)
source = np.array([[3, 5, 3, 7], [6, 2, 4, 0]])
target = torch.tensor([[1, 3, 5, 7], [1, 6, 4, 2]])
encoded, _ = encoder(torch.from_numpy(source))
state, weighted, loss = None, None, 0
for step in range(3):
    out, state, weighted = decoder(target[:, step], encoded, source, state, weighted, step)
    loss = loss + nn.functional.nll_loss(out[:, 0].log(), target[:, step + 1])
    show("words", out)
    show("read", weighted)
loss.backward()
show("grad", encoder.embed.weight.grad)
