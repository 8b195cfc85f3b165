"""Loopy belief propagation over three mentions, and the ranking loss."""

import io
from contextlib import redirect_stdout
from types import SimpleNamespace

import torch
from nel.mulrel_ranker import MulRelRanker
from probing import DEVICE, fill, integers, numbers, show, step

vocabulary = SimpleNamespace(size=lambda: 12)
config = {
    "emb_dims": 4,
    "word_voca": vocabulary,
    "entity_voca": vocabulary,
    "snd_word_voca": vocabulary,
    "freeze_embs": False,
    "hid_dims": 6,
    "tok_top_n": 3,
    "margin": 0.5,
    "df": 0.5,
    "n_loops": 3,
    "n_rels": 2,
    "dr": 0.3,
    "use_local": True,
    "use_pad_ent": True,
}
with redirect_stdout(io.StringIO()):
    model = fill(MulRelRanker(config), 1.0).to(DEVICE).eval()
words, mask = torch.arange(12).view(3, 4).to(DEVICE), torch.ones(3, 4).to(DEVICE)
for side in "lrm":
    setattr(model, f"s_{side}token_ids", integers(side, 12, 3, 4))
    setattr(model, f"s_{side}token_mask", mask)
scores = model(words, mask, words.flip(0), mask, numbers("priors", 3, 4).abs().to(DEVICE))
show("scores", scores)
step("loss", model.loss(scores, integers("gold", 4, 3)), model.rel_embs)
