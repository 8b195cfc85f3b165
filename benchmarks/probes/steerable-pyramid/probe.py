"""Build a complex steerable pyramid, reconstruct the images, and differentiate a band."""

import sys

import scipy.special
import torch
from probing import numbers, show

sys.modules["scipy.misc"] = scipy.special  # SciPy moved factorial, which is not under test.
from steerable.SCFpyr_PyTorch import SCFpyr_PyTorch  # noqa: E402

pyramid = SCFpyr_PyTorch(height=3, nbands=4)
images = numbers("images", 2, 1, 32, 32).requires_grad_()
high, bands, low = pyramid.build(images)
show("high pass", high)
show("bands", torch.stack(bands))
show("low pass", low)
show("reconstruction", pyramid.reconstruct([high, bands, low]))
(bands[1] * numbers("upstream", *bands[1].shape)).sum().backward()
show("grad images", images.grad)
