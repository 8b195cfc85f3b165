"""A fast Fourier convolution with local and global branches, on an even and an odd size."""

from model_zoo.ffc import FFC_BN_ACT
from probing import DEVICE, fill, given, show, step

for size, local_unit in (8, True), (7, False):
    layer = fill(FFC_BN_ACT(16, 16, 3, 0.5, 0.5, padding=1, enable_lfu=local_unit)).to(DEVICE)
    near, far = given("near", 2, 8, size, size), given("far", 2, 8, size, size)
    local, spectral = layer((near, far))
    show("local", local)
    step("global", spectral, far)
