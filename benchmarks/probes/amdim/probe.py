"""The multi-scale contrastive loss on the feature maps of two views."""

from unittest import mock

import torch
from costs import LossMultiNCE
from probing import numbers, show

criterion = LossMultiNCE(tclip=10.0)
maps = [
    numbers(view + str(side), 3, 4, side, side).requires_grad_()
    for view in "ab"
    for side in (1, 5, 7)
]
places = mock.patch("torch.randint", lambda *_, **__: torch.tensor([3, 17, 11]))
with places, mock.patch("torch.cuda.device_count", lambda: 1):  # The loss makes a copy per worker.
    losses = criterion(*maps)
sum(losses).backward()
show("losses", torch.stack(losses))
for features in maps[:3]:
    show("grad", features.grad)
