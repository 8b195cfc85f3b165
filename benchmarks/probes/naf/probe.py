"""Normalised advantage functions."""

from argparse import Namespace

from naf import Policy
from probing import DEVICE, fill, given, step

net = fill(Policy(4, 3, Namespace(shape=[2])), 1.0).to(DEVICE)
step("value", net((given("states", 5, 3), given("actions", 5, 2)))[1], net.L.weight)
