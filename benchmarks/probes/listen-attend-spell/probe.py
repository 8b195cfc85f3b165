"""The loss on two padded utterances, all on the device as in the solver, and a beam."""

import sys
from argparse import Namespace

import torch
from probing import DEVICE, fill, numbers, step

sys.path[:0] = ["src/models", "src/utils"]
from decoder import Decoder  # noqa: E402
from encoder import Encoder  # noqa: E402
from seq2seq import Seq2Seq  # noqa: E402

model = fill(Seq2Seq(Encoder(4, 3, 1), Decoder(7, 4, 1, 2, 6, 1)), 1.0).to(DEVICE)
frames, lengths = numbers("frames", 2, 5, 4).to(DEVICE), torch.tensor([5, 3]).to(DEVICE)
targets = torch.tensor([[3, 6, 4], [5, 3, -1]]).to(DEVICE)
step("loss", model(frames, lengths, targets), model.encoder.rnn.weight_ih_l0)
options = Namespace(beam_size=2, nbest=2, decode_max_len=3)
for found in model.recognize(frames[0], lengths[:1], "_<>abcd", options):
    print(found["yseq"], float(found["score"]))
