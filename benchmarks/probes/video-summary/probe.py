"""Score five frames and reconstruct them with fixed noise."""

import torch
from layers import Summarizer
from probing import DEVICE, fill, numbers, show, step

model = fill(Summarizer(4, 4), 0.9).to(DEVICE)
torch.randn = lambda shape, **where: numbers("noise", *shape).to(**where)
scores, _, _, decoded = model(numbers("frames", 5, 1, 4).to(DEVICE))
show("scores", scores)
step("decoded", decoded, model.vae.e_lstm.linear_mu.weight)
