"""The centre loss, with its default options."""

from center_loss import CenterLoss
from probing import DEVICE, fill, given, integers, step

loss = fill(CenterLoss(5, 3)).to(DEVICE)
step("loss", loss(given("features", 6, 3), integers("labels", 5, 6)), loss.centers)
