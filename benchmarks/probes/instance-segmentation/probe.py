"""The discriminative loss on pixel embeddings of two images with different numbers of objects."""

import sys

import torch
from probing import numbers, show

sys.path.insert(0, "code/lib")
from losses import DiscriminativeLoss

criterion = DiscriminativeLoss(0.5, 1.5, 2, usegpu=False)
owner = (numbers("owner", 2, 1, 5, 6).abs() * torch.tensor([3.0, 2.0]).view(2, 1, 1, 1)).long()
masks = torch.zeros(2, 4, 5, 6).scatter_(1, owner, 1)
embeddings = (2 * numbers("embeddings", 2, 3, 5, 6)).requires_grad_()
loss = criterion(embeddings, masks, [3, 2], 4)
loss.backward()
show("loss", loss)
show("grad", embeddings.grad)
