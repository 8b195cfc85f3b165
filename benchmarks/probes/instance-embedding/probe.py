"""The instance-wise softmax loss on two views of a batch."""

import torch
from BatchAverage import BatchCriterion
from probing import fill, numbers, show
from torch import nn

mps = hasattr(torch.backends, "mps") and torch.backends.mps.is_available()
device = "cuda" if torch.cuda.is_available() else "mps" if mps else "cpu"
net = fill(nn.Linear(6, 4), scale=1.0).to(device)
for negatives in 1, 2:
    criterion = BatchCriterion(negatives, 0.3, 3).to(device)
    features = nn.functional.normalize(net(numbers("views", 6, 6).to(device)))
    loss = criterion(features, torch.arange(3).to(device))
    loss.backward()
    show("loss", loss)
    show("grad", net.weight.grad)
