"""Four-dimensional convolution, pooling and matching."""

from probing import DEVICE, fill, numbers, show, step, stub

stub("torchvision", "torchvision.models")
from lib.conv4d import Conv4d  # noqa: E402
from lib.model import MutualMatching, maxpool4d  # noqa: E402
from lib.point_tnf import corr_to_matches  # noqa: E402

layer = fill(Conv4d(1, 1, 3)).to(DEVICE)
pooled, *offsets = maxpool4d(numbers("volume", 1, 1, 4, 4, 4, 4).to(DEVICE), 2)
volume = MutualMatching(layer(pooled).abs())
step("volume", volume, layer.weight)
for part in corr_to_matches(volume, offsets, 2, do_softmax=True):
    show("matches", part)
