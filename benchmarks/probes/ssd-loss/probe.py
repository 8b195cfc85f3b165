"""A training step of a shrunken SSD with the multibox loss and its hard negative mining."""

import torch
from probing import fill, numbers, show, stub
from torch import nn

stub("cv2", "data.coco", "data.voc0712")
import data  # noqa: E402
from layers.modules import MultiBoxLoss  # noqa: E402
from ssd import SSD  # noqa: E402

# Three small feature maps with four default boxes a cell, in place of the 8732 boxes of SSD300.
data.coco.update(feature_maps=[4, 2, 1], steps=[75, 150, 300], aspect_ratios=[[2], [2], [2]],
                 min_sizes=[60, 130, 210], max_sizes=[130, 210, 290])  # fmt: skip
base = [nn.Conv2d(3, 512, 1)] + [nn.ReLU() for _ in range(22)] + [nn.Conv2d(512, 6, 2, stride=2)]
extras = [nn.Conv2d(6, 6, 1), nn.Conv2d(6, 6, 2)]
head = [[nn.Conv2d(width, 4 * outputs, 1) for width in (512, 6, 6)] for outputs in (4, 3)]
net = fill(SSD("train", 300, base, extras, head, 3))
net.L2Norm.weight.data.fill_(5)
criterion = MultiBoxLoss(3, 0.5, True, 0, True, 3, 0.5, False, False)

targets = [
    torch.tensor(
        [[0.03, 0.06, 0.27, 0.29, 0], [0.28, 0.06, 0.52, 0.29, 0], [0.42, 0.47, 0.93, 0.98, 1]]
    ),
    torch.tensor([[0.54, 0.11, 0.83, 0.46, 1], [0.04, 0.57, 0.41, 0.96, 0]]),
]
location_loss, class_loss = criterion(net(numbers("images", 2, 3, 4, 4)), targets)
(location_loss + class_loss).backward()
show("location loss", location_loss)
show("class loss", class_loss)
show("grad location head", net.loc[0].bias.grad)
show("grad class head", net.conf[0].bias.grad)
show("grad norm scale", net.L2Norm.weight.grad)
show("grad first layer", net.vgg[0].weight.grad)
