"""The language model reads two segments, carrying its memory, with both kinds of causal mask."""

import sys

import torch
from probing import fill, show

if torch.cuda.is_available():
    torch.version.cuda = torch.version.cuda or "12.8"  # A simulated GPU runs on a CPU build.
sys.path[:0] = ["pytorch", "pytorch/utils"]
from mem_transformer import MemTransformerLM  # noqa: E402

device = "cuda" if torch.cuda.is_available() else "cpu"
text = torch.arange(18).view(9, 2).mul(7).remainder(12).to(device)

for same_length in False, True:
    model = MemTransformerLM(12, 2, 2, 8, 4, 6, 0.0, 0.0, tgt_len=4, ext_len=0, mem_len=4,
                             same_length=same_length)  # fmt: skip
    fill(model, scale=0.8).to(device)
    memory = []
    for start in 0, 4:
        loss, *memory = model(text[start : start + 4], text[start + 1 : start + 5], *memory)
        loss.mean().backward()
        show("loss", loss)
    show("memory", memory[-1])
    show("grad position bias", model.r_r_bias.grad)
    show("grad words", model.word_emb.emb_layers[0].weight.grad)
