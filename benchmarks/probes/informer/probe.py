"""Train a small forecaster with the repository's schedule and early stopping."""

import tempfile
from types import SimpleNamespace

import torch
from models.model import Informer
from probing import DEVICE, fill, numbers, show
from utils.tools import EarlyStopping, adjust_learning_rate

model = Informer(
    2,
    2,
    2,
    8,
    4,
    2,
    d_model=8,
    n_heads=2,
    e_layers=1,
    d_layers=1,
    d_ff=8,
    attn="full",
    embed="timeF",
    device=DEVICE,
)
fill(model).to(DEVICE)
series, times = numbers("series", 3, 10, 2).to(DEVICE), numbers("times", 3, 10, 4).to(DEVICE)
start = torch.cat([series[:, 4:8], torch.zeros_like(series[:, 8:])], 1)
optimizer, stopping = torch.optim.SGD(model.parameters(), lr=0.2), EarlyStopping(verbose=True)
with tempfile.TemporaryDirectory() as folder:
    for epoch in 1, 2, 3:
        optimizer.zero_grad()
        forecast = model(series[:, :8], times[:, :8], start, times[:, 4:])
        loss = torch.nn.functional.mse_loss(forecast, series[:, 8:])
        loss.backward()
        optimizer.step()
        stopping(loss.item(), model, folder)
        adjust_learning_rate(optimizer, epoch, SimpleNamespace(lradj="type1", learning_rate=0.2))
show("forecast", forecast)
