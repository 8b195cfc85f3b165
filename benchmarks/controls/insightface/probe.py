"""Both margin heads, one of which indexes with a byte mask."""

import torch
from model import Am_softmax, Arcface, l2_norm
from probing import fill, numbers, show
from torch import nn

device = "cuda" if torch.cuda.is_available() else "cpu"
labels = torch.tensor([2, 0, 3]).to(device)
for kind in Arcface, Am_softmax:
    head = fill(kind(5, 4)).to(device)
    logits = head(l2_norm(numbers("faces", 3, 5).to(device)), labels)
    nn.functional.cross_entropy(logits, labels).backward()
    show("logits", logits)
    show("grad", head.kernel.grad)
