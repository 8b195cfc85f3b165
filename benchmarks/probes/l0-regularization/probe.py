"""Sparse layers with hard concrete gates, and their penalty."""

import contextlib
import io

from l0_layers import L0Conv2d, L0Dense
from probing import DEVICE, fill, given, step

with contextlib.redirect_stdout(io.StringIO()):
    layers = [(L0Dense(4, 3), given("rows", 2, 4)), (L0Conv2d(2, 3, 3), given("maps", 2, 2, 4, 4))]
for layer, batch in layers:
    fill(layer).to(DEVICE)
    print("sampled", list(layer(batch).shape))
    step("output", layer.eval()(batch), layer.qz_loga)
    step("penalty", layer.regularization(), layer.qz_loga)
    print("cost", *(f"{cost:.4f}" for cost in layer.count_expected_flops_and_l0()))
