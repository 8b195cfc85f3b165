"""A training step of the hierarchical attention network, with a made-up table of word vectors."""

import sys

import torch
from probing import fill, numbers, show, stub
from torch import nn

stub("pandas", "nltk", "nltk.tokenize", "sklearn")
sys.modules["pandas"].read_csv.return_value.values = numbers("vectors", 8, 5).numpy()
from src.hierarchical_att_model import HierAttNet  # noqa: E402

device = "cuda" if torch.cuda.is_available() else "cpu"
model = fill(HierAttNet(3, 4, 2, 3, "vectors.txt", 3, 4), scale=0.9).to(device)
documents = (numbers("documents", 2, 3, 4).abs() * 9).long().to(device)
model._init_hidden_state()
logits = model(documents)
nn.functional.cross_entropy(logits, torch.tensor([2, 0]).to(device)).backward()
show("logits", logits)
show("grad word attention", model.word_att_net.word_weight.grad)
show("grad sentence attention", model.sent_att_net.context_weight.grad)
