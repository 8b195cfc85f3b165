"""The CRF's likelihood, gradients and best paths, with and without padding."""

import sys

import torch
from probing import fill, numbers, show

sys.path.insert(0, "src")
from torchcrf import CRF

device = "cuda" if torch.cuda.is_available() else "cpu"
crf = fill(CRF(4), scale=1.0).to(device)
tagger = fill(torch.nn.Linear(5, 4), scale=1.5).to(device)
tags = torch.tensor([[1, 3], [2, 1], [3, 0], [2, 0]]).to(device)

for mask in None, tags != 0:
    emissions = tagger(numbers("words", 4, 2, 5).to(device))
    likelihood = crf(emissions, tags, mask=mask)
    likelihood.backward()
    print(f"likelihood {likelihood.item():.5f}")
    show("grad transitions", crf.transitions.grad)
    print([[int(tag) for tag in path] for path in crf.decode(emissions, mask=mask)])
