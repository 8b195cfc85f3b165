"""A training step of CapsNet with slim convolutions, then the repository's own test loop."""

from types import SimpleNamespace

import torch
from probing import fill, numbers, show, stub
from torch import nn
from torch.utils.data import DataLoader, TensorDataset

stub("torchvision")
import capsulenet  # noqa: E402
from capsulelayers import PrimaryCapsule  # noqa: E402

mps = hasattr(torch.backends, "mps") and torch.backends.mps.is_available()
device = "cuda" if torch.cuda.is_available() else "mps" if mps else "cpu"
model = capsulenet.CapsuleNet([1, 28, 28], 10, 3)
model.conv1, model.primarycaps = nn.Conv2d(1, 2, 9), PrimaryCapsule(2, 256, 8, 9, stride=2)
fill(model, scale=0.1).to(device)
images, labels = numbers("digits", 4, 1, 28, 28).abs(), torch.tensor([3, 1, 4, 8])
x, y = images.to(device), torch.eye(10)[labels].to(device)
lengths, rebuilt = model(x, y)
capsulenet.caps_loss(y, lengths, x, rebuilt, 0.4).backward()
show("lengths", lengths)
show("grad", model.conv1.weight.grad)

labels[:3] = lengths.detach().cpu().argmax(1)[:3]
loader = DataLoader(TensorDataset(images, labels), 2)
loss, accuracy = capsulenet.test(model, loader, SimpleNamespace(lam_recon=0.4))
print(f"test loss {float(loss):.5g} accuracy {float(accuracy):.5g}")
