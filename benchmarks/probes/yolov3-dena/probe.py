"""A YOLO layer's loss and its predictions."""

import torch
from probing import DEVICE, fill, given, show, step, stub

stub("cv2")
from models.yolo_layer import YOLOLayer  # noqa: E402

anchors = [[10 + 9 * index, 14 + 8 * index] for index in range(9)]
settings = {"ANCHORS": anchors, "ANCH_MASK": [[6, 7, 8], [3, 4, 5], [0, 1, 2]], "N_CLASSES": 2}
layer, maps = fill(YOLOLayer(settings, 2, 3, 0.3)).to(DEVICE), given("maps", 2, 3, 4, 4)
labels = torch.tensor([[[1, 0.4, 0.6, 0.5, 0.6]], [[0, 0.7, 0.3, 0.35, 0.4]]]).to(DEVICE)
step("loss", layer(maps, labels)[0], maps)
show("boxes", layer(maps))
