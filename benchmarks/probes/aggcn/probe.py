"""Attention-guided graph convolutions over dependency trees."""

import contextlib
import io

import torch
from model.aggcn import GCNClassifier
from probing import DEVICE, fill, step

options = dict.fromkeys(["emb_dim", "hidden_dim", "rnn_hidden", "num_class"], 4)
options.update(dict.fromkeys(["pos_dim", "ner_dim", "heads", "num_layers", "sublayer_first"], 2))
options.update(dict.fromkeys(["rnn_dropout", "input_dropout", "gcn_dropout"], 0), topn=5)
options.update(vocab_size=9, mlp_layers=1, rnn=True, rnn_layers=1, sublayer_second=1)
options.update(pooling="max", cuda=DEVICE == "cuda")
with contextlib.redirect_stdout(io.StringIO()):
    net = fill(GCNClassifier(options), 1.0).to(DEVICE).eval()
words, heads = torch.tensor([[3, 4, 5], [6, 7, 0]]), torch.tensor([[2, 0, 2], [0, 1, 0]])
places = torch.tensor([[0, 1, 2], [-1, 0, 1]])
batch = words, words.eq(0), words, words, words, heads, places, places, words, words
step("logits", net([part.to(DEVICE) for part in batch])[0], net.gcn_model.emb.weight)
