"""The hardest-in-batch losses."""

import sys

from probing import given, step

sys.path.insert(0, "code")
from Losses import loss_HardNet, loss_L2Net

anchors, positives = given("anchors", 5, 4), given("positives", 5, 4)
for mining in "min", "average":
    step(mining, loss_HardNet(anchors, positives, True, batch_reduce=mining), anchors)
step("l2net", loss_L2Net(anchors, positives, True, loss_type="softmax"), anchors)
