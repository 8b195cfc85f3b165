"""The translation decoder takes a gradient, then generates greedily and with a beam."""

from types import SimpleNamespace

import torch
from probing import fill, numbers, show
from src.model.transformer import TransformerModel

device = "cuda" if torch.cuda.is_available() else "cpu"
options = SimpleNamespace(n_langs=2, n_words=9, eos_index=1, pad_index=2, use_lang_emb=True)
options.id2lang, options.lang2id = {0: "en", 1: "fr"}, {"en": 0, "fr": 1}
options.emb_dim, options.n_heads, options.n_layers = 8, 2, 1
options.dropout = options.attention_dropout = 0
options.sinusoidal_embeddings = options.gelu_activation = True
options.asm = options.share_inout_emb = False
model = fill(TransformerModel(options, range(9), False, True), scale=1).to(device)
source, lengths = numbers("source", 2, 4, 8).to(device), torch.tensor([4, 3]).to(device)
words = torch.tensor([[1, 1], [5, 7], [6, 1], [1, 2]]).to(device)

states = model("fwd", x=words, lengths=lengths, causal=True, src_enc=source, src_len=lengths)
states.pow(2).sum().backward()
show("grad", model.embeddings.weight.grad)
with torch.no_grad():
    print(model.generate(source, lengths, 1, max_len=5)[0].tolist())
    print(model.generate_beam(source, lengths, 1, 2, 1.0, False, max_len=5)[0].tolist())
