"""Three dilated layers of each cell type, on a length that needs padding."""

import torch
from drnn import DRNN
from probing import fill, numbers, show

device = "cuda" if torch.cuda.is_available() else "cpu"
for cell in "GRU", "LSTM":
    model = fill(DRNN(3, 4, 3, cell_type=cell), scale=0.9).to(device)
    states, _ = model(numbers("series", 7, 2, 3).to(device))
    states.pow(2).sum().backward()
    show(cell, states)
    show("grad", model.cells[0].weight_ih_l0.grad)
