"""The trainer's pixelwise cross entropy, with some pixels ignored."""

from probing import fill, numbers, show, stub
from torch import nn

stub("fcn", "pytz", "scipy.misc", "torchfcn.datasets", "torchfcn.models")
from torchfcn.trainer import cross_entropy2d  # noqa: E402

head = fill(nn.Conv2d(3, 4, 1), scale=1.0)
target = (2.5 * numbers("labels", 2, 4, 5) + 2.5).long() - 1
for average in False, True:
    scores = head(numbers("images", 2, 3, 4, 5))
    loss = cross_entropy2d(scores, target, size_average=average)
    loss.backward()
    show("loss", loss)
    show("grad", head.weight.grad)
