"""The label-sequence loss, then greedy and beam decoding."""

import io
import os
from argparse import Namespace

import torch
from probing import fill, step, stub

stub("yaml", "sklearn", "sklearn.metrics", "pyrouge")
os.popen = lambda *_: io.StringIO("24 80")
import models  # noqa: E402

config = Namespace(
    src_vocab_size=9,
    tgt_vocab_size=8,
    emb_size=4,
    hidden_size=5,
    cell="lstm",
    enc_num_layers=1,
    dec_num_layers=1,
    dropout=0,
    bidirectional=True,
    shared_vocab=False,
    use_cuda=False,
    attention="luong_gate",
    global_emb=True,
    tau=0.1,
    mask=True,
    max_time_step=3,
    length_norm=True,
)
model = fill(models.seq2seq(config), 1.0).eval()
source, lengths = torch.tensor([[4, 7, 5, 8], [6, 5, 0, 0]]), torch.tensor([4, 2])
labels = torch.tensor([[2, 5, 7, 3], [2, 4, 3, 0]])
step(
    "loss", model(source, lengths, labels[:, :-1], labels[:, 1:])[0], model.encoder.embedding.weight
)
with torch.no_grad():
    print("greedy", model.sample(source, lengths)[0].tolist())
    print("beam", model.beam_sample(source, lengths, beam_size=3)[0])
