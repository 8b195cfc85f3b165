"""The focal loss on the model's anchors, for images with and without objects."""

import torch
from probing import fill, numbers, show, stub
from torch import nn

stub("torchvision", "torchvision.ops")
from models.losses import FocalLoss  # noqa: E402
from models.module import Anchors  # noqa: E402

mps = hasattr(torch.backends, "mps") and torch.backends.mps.is_available()
device = "cuda" if torch.cuda.is_available() else "mps" if mps else "cpu"
anchors = Anchors()(torch.zeros(3, 3, 64, 64).to(device))
head = fill(nn.Linear(5, 7), scale=1.0).to(device)
outputs = head(numbers("features", 3, anchors.size(1), 5).to(device))
nothing = [-1.0] * 5
boxes = [[[5, 7, 39, 42, 0], [21, 3, 60, 27, 2]], [[11, 2, 58, 45, 1], nothing], [nothing] * 2]
class_loss, box_loss = FocalLoss()(
    outputs[..., :3].sigmoid(),
    outputs[..., 3:],
    anchors,
    torch.tensor(boxes, dtype=torch.float).to(device),
)
(class_loss + box_loss).backward()
show("class loss", class_loss)
show("box loss", box_loss)
show("grad", head.weight.grad)
