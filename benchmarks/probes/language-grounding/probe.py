"""The gated-attention policy on one frame and a three-word instruction."""

from argparse import Namespace

import torch
from models import A3C_LSTM_GA
from probing import fill, numbers, step

model = fill(A3C_LSTM_GA(Namespace(input_size=9, max_episode_length=5)), 0.06)
state = torch.tensor([1]), torch.zeros(1, 256), torch.zeros(1, 256)
value, logits, _ = model((numbers("frame", 1, 3, 168, 300), torch.tensor([[4, 7, 2]]), state))
print(value.item())
step("logits", logits, model.embedding.weight)
