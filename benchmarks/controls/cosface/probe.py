"""The additive cosine margin and the angular margin."""

import torch
from layer import AngleLinear, MarginCosineProduct
from probing import fill, numbers, show
from torch import nn

labels = torch.tensor([4, 0, 2])
for head in MarginCosineProduct(4, 5), AngleLinear(4, 5):
    logits = fill(head)(numbers("faces", 3, 4), labels)
    nn.functional.cross_entropy(logits, labels).backward()
    show("logits", logits)
    show("grad", head.weight.grad)
