"""The SoftTriple loss, with its regularizer, behind a linear embedding."""

from loss.SoftTriple import SoftTriple
from probing import DEVICE, fill, integers, numbers, show, step
from torch import nn

net, loss = (
    fill(nn.Linear(5, 4)).to(DEVICE),
    fill(SoftTriple(20, 0.1, 0.2, 0.01, 4, 3, 2)).to(DEVICE),
)
embedded = nn.functional.normalize(net(numbers("images", 6, 5).to(DEVICE)))
step("loss", loss(embedded, integers("labels", 3, 6)), loss.fc)
show("embedding grad", net.weight.grad)
