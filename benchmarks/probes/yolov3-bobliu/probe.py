"""The YOLO loss and its decoded boxes."""

import torch
from nets.yolo_loss import YOLOLoss
from probing import given, show, step

loss, maps = YOLOLoss([[10, 14], [23, 27]], 2, (32, 32)), given("maps", 2, 14, 4, 4)
labels = torch.tensor([[[1, 0.4, 0.6, 0.5, 0.6]], [[0, 0.7, 0.3, 0.35, 0.4]]])
step("loss", loss(maps, labels)[0], maps)
show("boxes", loss(maps))
