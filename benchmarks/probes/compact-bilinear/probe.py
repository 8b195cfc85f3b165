"""Pool two batches of vectors into an odd number of features, forward and backward."""

import torch
from compact_bilinear_pooling import CompactBilinearPooling
from probing import numbers, show

device = "cuda" if torch.cuda.is_available() else "cpu"
hashes = torch.tensor([0, 3, 6, 2]), torch.tensor([5, 1, 1, 4])
signs = numbers("first", 4).sign(), numbers("second", 4).sign()
pooling = CompactBilinearPooling(4, 4, 7, hashes[0], signs[0], hashes[1], signs[1]).to(device)
x, y = (numbers(name, 3, 4).to(device).requires_grad_() for name in "xy")
pooled = pooling(x, y)
(pooled * numbers("upstream", 3, 7).to(device)).sum().backward()
show("pooled", pooled)
show("grad x", x.grad)
show("grad y", y.grad)
