"""The local cross-correlation of two small images."""

import runpy

from probing import DEVICE, given, numbers, step

correlation = runpy.run_path("voxelmorph/torch/losses.py")["NCC"]([3, 3])
moved = given("moved", 2, 1, 6, 6)
step("loss", correlation.loss(numbers("fixed", 2, 1, 6, 6).to(DEVICE), moved), moved)
