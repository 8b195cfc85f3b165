"""The loss of the autoencoding Gaussian mixture."""

import torch
from probing import fill, numbers, show, stub

stub("torchvision")
from model import DaGMM  # noqa: E402

device = "cuda" if torch.cuda.is_available() else "cpu"
model = fill(DaGMM()).eval().to(device)
records = numbers("records", 12, 118).to(device)
_, decoded, z, gamma = model(records)
loss, energy, _, _ = model.loss_function(records, decoded, z, gamma, 0.1, 0.0001)
show("energy", energy)
show("loss", loss)
