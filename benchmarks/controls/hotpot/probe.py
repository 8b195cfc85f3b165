"""Answer spans and supporting facts for two padded paragraphs."""

from argparse import Namespace

import torch
from probing import DEVICE, fill, integers, numbers, show, step
from sp_model import SPModel

config = Namespace(glove_dim=4, char_dim=3, char_hidden=4, hidden=3, keep_prob=1.0)
model = SPModel(config, numbers("words", 9, 4).numpy(), numbers("letters", 7, 3).numpy())
fill(model, 0.7).to(DEVICE).eval()
context, question = integers("context", 8, 2, 6) + 1, integers("question", 8, 2, 3) + 1
letters = integers("context letters", 7, 2, 6, 6), integers("question letters", 7, 2, 3, 6)
sentences = [integers(name, 2, 2, 6, 2).float() for name in ("start", "end", "all")]
out = model(context, question, *letters, torch.tensor([6, 4]).to(DEVICE), *sentences)
show("start", out[0])
step("support", out[3], model.char_cnn.weight)
