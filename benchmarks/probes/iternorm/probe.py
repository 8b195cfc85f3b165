"""Iterative whitening with its hand-written backward pass."""

import sys

from probing import DEVICE, fill, given, show, step

sys.path.insert(0, "extension/normailzation")
from iterative_normalization import IterNorm

layer, maps = fill(IterNorm(4, 2, T=3), 1.0).to(DEVICE), given("maps", 3, 4, 2, 2)
step("whitened", layer(maps), maps)
show("evaluated", layer.eval()(maps))
