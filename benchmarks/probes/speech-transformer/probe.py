"""A speech transformer's loss on a padded batch, and its beam search."""

import contextlib
import io
import sys
from argparse import Namespace

import torch
from probing import DEVICE, fill, given, step

sys.path[:0] = ["src/transformer", "src/utils"]
from decoder import Decoder  # noqa: E402
from encoder import Encoder  # noqa: E402
from loss import cal_performance  # noqa: E402
from transformer import Transformer  # noqa: E402

encoder, decoder = Encoder(3, 1, 2, 2, 2, 4, 6, 0), Decoder(0, 1, 7, 4, 1, 2, 2, 2, 4, 6, 0)
net = fill(Transformer(encoder, decoder), 1.0).to(DEVICE)
frames, lengths = given("frames", 2, 5, 3), torch.tensor([5, 3]).to(DEVICE)
for smoothing in 0, 0.1:
    scores, gold = net(frames, lengths, torch.tensor([[2, 5, 3], [4, 6, -1]]).to(DEVICE))
    step("loss", cal_performance(scores, gold, smoothing)[0], frames)
search = Namespace(beam_size=2, nbest=1, decode_max_len=3)
with contextlib.redirect_stdout(io.StringIO()):
    best = net.recognize(frames[0], lengths[:1], "abcdefg", search)
print("best", best[0]["yseq"])
