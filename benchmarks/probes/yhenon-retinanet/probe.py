"""Anchors, the focal loss with an image that has no objects, and box decoding."""

import torch
from anchors import Anchors
from losses import FocalLoss
from probing import fill, numbers, show
from utils import BBoxTransform, ClipBoxes

mps = hasattr(torch.backends, "mps") and torch.backends.mps.is_available()
device = "cuda" if torch.cuda.is_available() else "mps" if mps else "cpu"
images = numbers("images", 2, 3, 64, 64).to(device)
anchors = Anchors().to(device)(images)
head = fill(torch.nn.Linear(5, 7), scale=0.6).to(device)
logits, offsets = head(numbers("features", 2, anchors.size(1), 5).to(device)).split([3, 4], dim=2)
boxes = torch.tensor([[[5.0, 7, 38, 41, 2], [21, 13, 60, 58, 0]], [[-1.0] * 5] * 2]).to(device)
class_loss, box_loss = FocalLoss()(logits.sigmoid(), offsets, anchors, boxes)
(class_loss + box_loss).sum().backward()
show("class loss", class_loss)
show("box loss", box_loss)
show("grad class head", head.weight.grad[:3])
show("grad box head", head.weight.grad[3:])
show("boxes", ClipBoxes()(BBoxTransform().to(device)(anchors, offsets.detach()), images))
