"""A three-stage encoder and forecaster, with LSTM cells and with GRU cells."""

import sys

from ConvRNN import CGRU_cell, CLSTM_cell
from decoder import Decoder
from encoder import Encoder
from model import ED
from probing import DEVICE, fill, given, step

sys.argv[1:] = []
for cell in CLSTM_cell, CGRU_cell:
    stages = [{"conv_leaky": [32, 32, 1, 1, 0]}] * 3
    halves = [
        half(stages, [cell((3, 3), 32, 1, 32) for _ in stages]) for half in (Encoder, Decoder)
    ]
    frames = given("frames", 1, 10, 32, 3, 3)
    step("forecast", fill(ED(*halves)).to(DEVICE)(frames), frames)
