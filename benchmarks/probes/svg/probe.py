"""The frame predictor and the Gaussian posterior over two steps."""

from models.lstm import gaussian_lstm, lstm
from probing import DEVICE, fill, given, step

for kind in lstm, gaussian_lstm:
    net, codes = fill(kind(3, 2, 4, 2, 2), 1.0).to(DEVICE), given("codes", 2, 2, 3)
    outputs = [net(code) for code in codes]
    step(kind.__name__, outputs[1] if kind is lstm else outputs[1][1], codes)
