"""The repository's training loop on an invertible network, then an inversion."""

import io
from contextlib import redirect_stdout

from models import utils_cifar
from models.iRevNet import iRevNet
from probing import fill, integers, numbers, show

model = fill(iRevNet([1, 1], [1, 2], 3, [8, 32], 0, in_shape=[3, 8, 8]))
batches = [(numbers(name, 3, 3, 8, 8), integers(name, 3, 3)) for name in "ab"]
with redirect_stdout(io.StringIO()) as log:
    utils_cifar.train(model, batches, range(6), 1, 1, 3, 0.1, False, None)
print(log.getvalue().split())
show("inverse", model.inverse(model(batches[0][0])[1]))
