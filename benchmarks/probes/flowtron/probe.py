"""The likelihood of a padded batch under two autoregressive flows, then synthesis."""

from unittest import mock

import torch
from flowtron import Flowtron, FlowtronLoss
from probing import fill, numbers, show

mps = hasattr(torch.backends, "mps") and torch.backends.mps.is_available()
device = "cuda" if torch.cuda.is_available() else "mps" if mps else "cpu"
model = Flowtron(2, 2, 9, 4, 2, 3, 5, 4, 1, False, 4, 0, True, 0.0, False, False)
model = fill(model, scale=0.7).to(device)
text = torch.tensor([[3, 7, 4, 8], [6, 5, 2, 0]]).to(device)
letters, frames = torch.tensor([4, 3]).to(device), torch.tensor([5, 4]).to(device)
speakers = torch.tensor([1, 0]).to(device)
with mock.patch("torch.nn.functional.dropout", lambda values, *_, **__: values.clone()):
    outputs = model(numbers("mel", 2, 3, 5).to(device), speakers, text, letters, frames)
loss, _, _ = FlowtronLoss(gate_loss=False)(outputs, None, letters, frames)
loss.backward()
show("latent", outputs[0])
show("loss", loss)
show("grad letters", model.embedding.weight.grad)
with torch.no_grad():
    mel, _ = model.eval().infer(numbers("noise", 1, 3, 4).to(device), speakers[:1], text[:1])
show("synthesised", mel)
