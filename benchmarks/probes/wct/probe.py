"""Whiten content features and colour them with a style's, into a buffer that the caller owns."""

import torch
from probing import numbers, show, stub

stub("torchvision", "torchvision.transforms", "PIL")
from util import WCT  # noqa: E402

transform = WCT.__new__(WCT)  # The constructor reads Lua checkpoints.
buffer = torch.Tensor()
transform.transform(numbers("content", 3, 4, 4), numbers("style", 3, 5, 4), buffer, 0.6)
show("stylised", buffer)
