"""The angular-margin layer and its annealed loss, which indexes with a byte mask."""

from net_sphere import AngleLinear, AngleLoss
from probing import DEVICE, fill, given, integers, step

layer, criterion = fill(AngleLinear(6, 4), 1.0).to(DEVICE), AngleLoss(gamma=1)
criterion.it = 5000
faces = given("faces", 5, 6)
for leaf in faces, layer.weight:
    step("loss", criterion(layer(faces), integers("people", 4, 5)), leaf)
