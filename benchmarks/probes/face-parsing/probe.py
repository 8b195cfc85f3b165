"""The hard-example loss on both sides of its threshold, with ignored pixels."""

import torch
from loss import OhemCELoss
from probing import fill, numbers, show
from torch import nn

if torch.cuda.is_available():
    device = "cuda"
elif hasattr(torch.backends, "mps") and torch.backends.mps.is_available():
    device = "mps"
else:
    device = "cpu"
labels = (numbers("labels", 2, 6, 6).abs() * 4).long()
labels[:, 0] = 255
for threshold in 0.3, 0.02:
    head = fill(nn.Conv2d(3, 4, 3, padding=1)).to(device)
    loss = OhemCELoss(thresh=threshold, n_min=9, ignore_lb=255)(
        head(numbers("faces", 2, 3, 6, 6).to(device)), labels.to(device)
    )
    loss.backward()
    show("loss", loss)
    show("grad", head.weight.grad)
