"""Three training steps of the dialogue state generator on two slots."""

import contextlib
import io
import random
import sys
from types import SimpleNamespace

import torch
from probing import DEVICE, fill, integers, show, stub

stub("tqdm", "six", "six.moves")
sys.argv[1:] = ["--unk_mask", "0", "--parallel_decode", "1"]
with contextlib.redirect_stdout(io.StringIO()):  # It prints its options.
    from models.TRADE import TRADE
random.seed(1)
words = SimpleNamespace(n_words=10, index2word=dict(enumerate("abcdefghij")))
slots, gates = ["hotel-area", "train-day"], {"ptr": 0, "dontcare": 1, "none": 2}
model = fill(TRADE(6, [words, words], None, "dst", 0.02, 0.0, [slots] * 4, gates), 0.6)
batch = {"context": integers("context", 6, 2, 5) + 4, "context_len": [5, 3], "context_plain": None}
batch["generate_y"], batch["gating_label"] = (
    integers("values", 6, 2, 2, 3) + 4,
    integers("gates", 3, 2, 2),
)
batch["y_lengths"] = torch.tensor([[3, 2], [1, 3]]).to(DEVICE)
for _ in range(3):
    model.train_batch(batch, 10, slots, reset=1)
    model.optimize(10)
    print(f"{model.loss_ptr:.5f} {model.loss_gate:.5f}")
show("gate", model.decoder.W_gate.weight)
