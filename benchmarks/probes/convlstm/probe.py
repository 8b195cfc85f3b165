"""Two convolutional LSTM layers over a short clip."""

import torch
from convlstm import ConvLSTM
from probing import fill, numbers, show

mps = hasattr(torch.backends, "mps") and torch.backends.mps.is_available()
device = "cuda" if torch.cuda.is_available() else "mps" if mps else "cpu"
model = fill(ConvLSTM((4, 5), 2, [3, 2], (3, 3), 2, batch_first=True)).to(device)
outputs, states = model(numbers("clips", 2, 3, 2, 4, 5).to(device))
(outputs[0] * numbers("upstream", 2, 3, 2, 4, 5).to(device)).sum().backward()
show("outputs", outputs[0])
show("cell", states[0][1])
show("grad", model.cell_list[0].conv.weight.grad)
