"""A batch-normalised LSTM over sequences of different lengths."""

import torch
from bnlstm import LSTM, BNLSTMCell
from probing import fill, numbers, show

model = fill(LSTM(BNLSTMCell, 3, 4, max_length=4), scale=0.8)
start = numbers("h", 1, 3, 4), numbers("c", 1, 3, 4)
output, (last, _) = model(numbers("pixels", 4, 3, 3), torch.tensor([4, 3, 2]), start)
last.sum().backward()
show("output", output)
show("grad", model.cell_0.weight_ih.grad)
