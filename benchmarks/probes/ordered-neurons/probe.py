"""Two ON-LSTM layers, with every recurrent weight dropped, over two stretches of text."""

import torch
from ON_LSTM import ONLSTMStack
from probing import fill, numbers, show
from utils import repackage_hidden

device = "cuda" if torch.cuda.is_available() else "cpu"
stack = fill(ONLSTMStack([4, 6, 4], chunk_size=2, dropconnect=1.0), scale=1).to(device)
hidden = stack.init_hidden(2)
for name in "first", "second":
    output, hidden, *_ = stack(numbers(name, 3, 2, 4).to(device), repackage_hidden(hidden))
    output.sum().backward()
    show(name, output)
show("grad", stack.cells[0].ih[0].weight.grad)
