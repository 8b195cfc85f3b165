"""A language-modelling step of the parsing, reading and predicting networks."""

import torch
from model_PRPN import PRPN
from probing import fill, show
from torch.nn import functional

model = PRPN(9, 4, 6, 2, nslots=3, resolution=1.0, dropout=0.0, idropout=0.0, rdropout=0.0)
fill(model, scale=0.9)
words = torch.tensor([[1, 4], [7, 2], [3, 8], [5, 5], [0, 6]])
logits, _ = model(words[:-1], model.init_hidden(2))
loss = functional.cross_entropy(logits.view(-1, 9), words[1:].view(-1))
loss.backward()
show("loss", loss)
show("gates", model.gates)
show("attention", model.attentions)
show("grad words", model.encoder.weight.grad)
show("grad cell", model.reader[0].memory_rnn.ih[0].weight.grad)
