"""Unroll two convolutional LSTM layers, on two batches."""

from convolution_lstm import ConvLSTM
from probing import DEVICE, fill, given, show, step

model = fill(ConvLSTM(3, [4, 2], 3, step=3, effective_step=[1, 2])).to(DEVICE)
for size in 2, 1:
    frames = given("frames", size, 3, 5, 4)
    outputs, (_, cell) = model(frames)
    show("cell", cell)
    step("outputs", outputs[0] + outputs[1], frames)
