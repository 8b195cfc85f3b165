"""Segment one volume and take the gradient of the likelihood."""

from probing import fill, integers, numbers, show, step
from torch import nn
from vnet import VNet

model = fill(VNet(elu=True, nll=True), 0.2).eval()
scores = model(numbers("volume", 1, 1, 32, 32, 16))
show("scores", scores)
step(
    "loss",
    nn.functional.nll_loss(scores, integers("labels", 2, 32 * 32 * 16)),
    model.out_tr.conv2.weight,
)
