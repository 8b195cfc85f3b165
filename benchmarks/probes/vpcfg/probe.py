"""Rule probabilities of the neural grammar, with and without its latent variable."""

import torch
from probing import fill, show, stub

stub("nltk")
from module import CompoundCFG  # noqa: E402

mps = hasattr(torch.backends, "mps") and torch.backends.mps.is_available()
device = "cuda" if torch.cuda.is_available() else "mps" if mps else "cpu"
words = torch.tensor([[3, 1, 4, 6], [2, 5, 0, 3]]).to(device)
for latent in 2, 0:
    grammar = fill(CompoundCFG(7, 2, 3, h_dim=3, w_dim=4, z_dim=latent, s_dim=4), scale=0.8).to(
        device
    )
    tables, _ = grammar(words, use_mean=True)
    sum(table.mean() for table in tables).backward()
    for name, table in zip(("terminals", "rules", "roots"), tables):
        show(name, table)
    show("grad", grammar.term_emb.grad)
