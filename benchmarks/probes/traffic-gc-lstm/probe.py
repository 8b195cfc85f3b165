"""The graph-convolutional LSTM on a ring of five road sensors."""

import sys

import numpy as np
from probing import fill, numbers, show
from torch import nn

sys.path.insert(0, "Code_V1")
from Models import GraphConvolutionalLSTM

ring = np.eye(5) + np.roll(np.eye(5), 1, 0) + np.roll(np.eye(5), -1, 0)
model = fill(GraphConvolutionalLSTM(2, ring, np.ones((5, 5)), 5), scale=0.7)
hidden, cell = model.loop(numbers("speeds", 3, 4, 5))
nn.functional.mse_loss(hidden, numbers("next", 3, 5)).backward()
show("hidden", hidden)
show("cell", cell)
show("grad", model.Neighbor_weight.grad)
