"""The word-level CRF on a batch with padding: loss and best paths."""

import torch
from model.crf_layer import CRF
from probing import fill, numbers, show

mps = hasattr(torch.backends, "mps") and torch.backends.mps.is_available()
device = "cuda" if torch.cuda.is_available() else "mps" if mps else "cpu"
crf = fill(CRF(3, 4, 6, 5), scale=1.0).to(device)
features = numbers("features", 4, 2, 6).to(device)
transitions = torch.tensor([[16, 17], [7, 10], [10, 4], [4, 24]]).view(4, 2, 1).to(device)
mask = (torch.arange(4).view(4, 1) < torch.tensor([4, 3])).byte().to(device)
loss = crf(features, transitions, mask)
loss.backward()
show("loss", loss)
show("grad", crf.hidden2tag.weight.grad)
print("paths", crf.decode(features, mask).tolist())
