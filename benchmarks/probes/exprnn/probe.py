"""Unroll an orthogonal RNN under the exponential and under the Cayley map."""

from orthogonal import OrthogonalRNN
from probing import fill, numbers, step
from torch import nn
from trivializations import cayley_map, expm

for chart in expm, cayley_map:
    cell = fill(OrthogonalRNN(3, 4, nn.init.zeros_, "static", chart), 0.7)
    inputs = numbers("inputs", 3, 2, 3)
    hidden = cell.default_hidden(inputs[0])
    for row in inputs:
        output, hidden = cell(row, hidden)
    step("output", output, cell.recurrent_kernel.A)
