"""The canonical correlation loss of two views, and its gradient."""

import torch
from objectives import cca_loss
from probing import numbers, show

first, second = (numbers(name, 12, 4).double().requires_grad_() for name in ("first", "second"))
torch.set_default_dtype(torch.float64)
loss = cca_loss(2, False, torch.device("cpu")).loss(first, second)
loss.backward()
show("loss", loss)
show("grad", first.grad)
