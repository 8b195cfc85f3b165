"""Attend and point over padded source sentences, as the parser does at each action."""

import sys

from probing import DEVICE, fill, given, numbers, show, step, stub

stub("six", "six.moves")
sys.modules["six.moves"].xrange = range
from model import nn_utils  # noqa: E402
from model.pointer_net import PointerNet  # noqa: E402

mask = nn_utils.length_array_to_mask_tensor([5, 3, 2], cuda=DEVICE == "cuda")
sources, states = given("sources", 3, 5, 4), numbers("states", 2, 3, 4).to(DEVICE)
context, weights = nn_utils.dot_prod_attention(states[0], sources, sources.tanh(), mask)
show("attention", weights)
step("context", context, sources)
step("pointer", fill(PointerNet(4, 4), 1.0).to(DEVICE)(sources, mask, states), sources)
