"""Induce a latent tree over five nodes by the matrix-tree theorem, and reason over it."""

import sys

from probing import DEVICE, fill, given, show, step
from torch import nn

sys.path.insert(0, "code")
sys.modules["models"] = type(sys)("models")
sys.modules["models"].__path__ = ["code/models"]
from models.reasoner import DynamicReasoner  # noqa: E402

model, nodes = fill(DynamicReasoner(8, 2, nn.Dropout(0))).to(DEVICE), given("nodes", 2, 5, 8)
show("tree", model.struc_att(nodes)[1])
step("reasoned", model(nodes), nodes)
