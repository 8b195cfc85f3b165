"""Two windows of truncated back-propagation through the language model, without dropout."""

import contextlib
import io
from argparse import Namespace

import torch
from model import RNNModel
from probing import fill, show
from torch.nn import functional
from utils import batchify, get_batch, repackage_hidden

args = Namespace(cuda=torch.cuda.is_available(), bptt=3)
with contextlib.redirect_stdout(io.StringIO()):
    model = RNNModel("LSTM", 9, 4, 5, 6, 2, 0, 0, 0, 0, tie_weights=True, ldropout=0, n_experts=3)
    text = batchify(torch.arange(14).mul(5).remainder(8), 2, args)
fill(model, scale=1.0).to("cuda" if args.cuda else "cpu")

hidden = model.init_hidden(2)
for start in 0, 3:
    words, following = get_batch(text, start, args)
    scores, hidden = model(words, repackage_hidden(hidden))
    functional.nll_loss(scores.view(-1, 9), following.view(-1)).backward()
    show("scores", scores)
show("grad words", model.encoder.weight.grad)
show("grad prior", model.prior.weight.grad)
