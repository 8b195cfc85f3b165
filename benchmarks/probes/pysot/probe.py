"""The Siamese region proposal head with its classification and location losses."""

import torch
from probing import fill, numbers, show
from pysot.models.head.rpn import DepthwiseRPN
from pysot.models.loss import select_cross_entropy_loss, weight_l1_loss

mps = hasattr(torch.backends, "mps") and torch.backends.mps.is_available()
device = "cuda" if torch.cuda.is_available() else "mps" if mps else "cpu"
head = fill(DepthwiseRPN(anchor_num=2, in_channels=3, out_channels=4), scale=0.7).to(device)
scores, offsets = head(
    numbers("template", 2, 3, 4, 4).to(device), numbers("search", 2, 3, 7, 7).to(device)
)
labels = (numbers("labels", 2, 2, 4, 4) * 1.5).round().long().to(device)
scores = scores.view(2, 2, 2, 4, 4).permute(0, 2, 3, 4, 1).contiguous().log_softmax(4)
class_loss = select_cross_entropy_loss(scores, labels)
location_loss = weight_l1_loss(
    offsets, numbers("offsets", 2, 4, 2, 4, 4).to(device), (labels == 1).float()
)
(class_loss + location_loss).backward()
show("class loss", class_loss)
show("location loss", location_loss)
show("grad", head.cls.conv_search[0].weight.grad)
