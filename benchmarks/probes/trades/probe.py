"""The TRADES loss under both threat models, on a small classifier."""

import torch
from probing import fill, numbers, show
from torch import nn
from trades import trades_loss


def fixed_noise(size, device="cpu", **_):
    return (20 * numbers("noise", *size)).to(device)


torch.randn = fixed_noise  # The attacks start from a random point.
if torch.cuda.is_available():
    device = "cuda"
elif hasattr(torch.backends, "mps") and torch.backends.mps.is_available():
    device = "mps"
else:
    device = "cpu"
images, labels = numbers("images", 3, 1, 4, 4).abs().to(device), torch.tensor([2, 0, 1]).to(device)


class Classifier(nn.Conv2d):
    def forward(self, images):
        return super().forward(images).view(-1, 3)


for distance in "l_inf", "l_2":
    model = fill(Classifier(1, 3, 4), scale=1.0).to(device)
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
    loss = trades_loss(model, images, labels, optimizer, 0.05, 0.2, 3, beta=6.0, distance=distance)
    loss.backward()
    show(distance + " loss", loss)
    show(distance + " grad", model.weight.grad)
