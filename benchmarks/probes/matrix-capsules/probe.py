"""A narrow network of matrix capsules with EM routing, and its spread loss."""

import torch
from loss import SpreadLoss
from model import capsules
from probing import fill, numbers, show

mps = hasattr(torch.backends, "mps") and torch.backends.mps.is_available()
device = "cuda" if torch.cuda.is_available() else "mps" if mps else "cpu"
model = fill(capsules(A=4, B=2, C=2, D=2, E=3, iters=2), scale=0.8).to(device)
activations = model(numbers("digits", 2, 1, 18, 18).to(device))
loss = SpreadLoss(num_class=3)(activations, torch.tensor([2, 0]).to(device), 0.5)
loss.backward()
show("activations", 1000 * (activations - 0.5))
show("loss", loss)
show("grad", 1000 * model.class_caps.weights.grad)
