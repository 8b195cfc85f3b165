"""A filter learns from the multi-resolution STFT loss under the repository's RAdam."""

import sys

import torch
from parallel_wavegan.losses import MultiResolutionSTFTLoss
from parallel_wavegan.optimizers import RAdam
from probing import fill, numbers, show

device = sys.argv[1]
model = fill(torch.nn.Conv1d(1, 1, 5, padding=2)).to(device)
criterion = MultiResolutionSTFTLoss([32, 64], [8, 12], [20, 48]).to(device)
optimizer = RAdam(model.parameters(), lr=0.01)
noise, speech = numbers("noise", 2, 1, 200).to(device), numbers("speech", 2, 200).to(device)

for _ in range(7):
    convergence, magnitude = criterion(model(noise).squeeze(1), speech)
    optimizer.zero_grad()
    (convergence + magnitude).backward()
    optimizer.step()
    show("losses", torch.stack([convergence, magnitude]))
show("filter", model.weight)
