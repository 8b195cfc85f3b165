"""Decode boxes from heat maps, with integer division of flat indices, and take the focal loss."""

import sys

from probing import DEVICE, given, numbers, show, step

sys.path.insert(0, "src/lib")
from models.decode import ctdet_decode
from models.losses import FocalLoss

logits = given("heat", 2, 3, 12, 10)
sizes, offsets = (
    numbers("sizes", 2, 2, 12, 10).to(DEVICE),
    numbers("offsets", 2, 2, 12, 10).to(DEVICE),
)
boxes = ctdet_decode(logits.sigmoid(), sizes.abs() * 4, offsets, K=4)
show("boxes", boxes)
print(boxes[:, :, 5].tolist())
truth = (numbers("truth", 2, 3, 12, 10) * 1.1).clamp(0, 1).to(DEVICE)
step("focal", FocalLoss()(logits.sigmoid(), truth), logits)
