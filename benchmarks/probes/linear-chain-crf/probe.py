"""The CRF's likelihood and best paths on a padded batch."""

import torch
from crf import CRF
from probing import fill, numbers, show
from torch import nn

mps = hasattr(torch.backends, "mps") and torch.backends.mps.is_available()
device = "cuda" if torch.cuda.is_available() else "mps" if mps else "cpu"
crf = fill(CRF(5, 3, 4), scale=1.0).to(device)
head = fill(nn.Linear(3, 5), scale=1.0).to(device)
emissions = head(numbers("features", 2, 4, 3).to(device))
tags = torch.tensor([[0, 2, 1, 1], [2, 0, 1, 0]]).to(device)
mask = torch.tensor([[1.0, 1, 1, 1], [1, 1, 1, 0]]).to(device)
loss = crf(emissions, tags, mask)
loss.backward()
show("loss", loss)
show("grad", crf.transitions.grad)
scores, paths = crf.decode(emissions, mask)
show("scores", scores)
print("paths", [[int(tag) for tag in path] for path in paths])
