"""An invertible block: forward, inverse, and its log-determinant exactly and by power series."""

import numpy as np
from matrix_utils import exact_matrix_logarithm_trace, power_series_full_jac_exact_trace
from models.conv_iResNet import conv_iresnet_block
from probing import fill, given, numbers, show, step

block = fill(conv_iresnet_block((2, 3, 3), 4, coeff=0.8, actnorm=False))
for name, buffer in block.named_buffers():
    if name.endswith(("_u", "_v")):
        start = numbers(name, *buffer.shape)
        buffer.copy_(start / start.norm())
images = given("images", 2, 2, 3, 3)
codes, _ = block(images)
show("codes", codes)
block.eval()
show("inverse", block.inverse(codes.detach(), 20))
residual = block.bottleneck_block(images)
print(*(f"{value:.4f}" for value in np.real(exact_matrix_logarithm_trace(residual, images))))
step("series", power_series_full_jac_exact_trace(residual, images, 4), images)
