"""The focal loss on rows of scores and on a map of them."""

from focalloss import FocalLoss
from probing import given, integers, step

rows, maps = given("rows", 6, 2), given("maps", 2, 3, 4, 4)
step("binary", FocalLoss(gamma=2, alpha=0.25)(rows, integers("labels", 2, 6)), rows)
loss = FocalLoss(gamma=1, alpha=[0.2, 0.5, 0.3], size_average=False)
step("dense", loss(maps, integers("pixels", 3, 2, 4, 4)), maps)
