"""The face loss on a grid of anchors, then detection with suppression."""

from types import SimpleNamespace

import torch
from layers import Detect, MultiBoxLoss
from probing import numbers, show

cfg = SimpleNamespace(
    NUM_CLASSES=2,
    TOP_K=4,
    NMS_THRESH=0.3,
    CONF_THRESH=0.4,
    VARIANCE=[0.1, 0.2],
    NMS_TOP_K=20,
    NEG_POS_RATIOS=3,
    FACE=SimpleNamespace(OVERLAP_THRESH=[0.1, 0.35, 0.5]),
)
priors = torch.tensor(
    [[(x + 0.5) / 5, (y + 0.5) / 5, 0.35, 0.35] for y in range(5) for x in range(5)]
)
offsets = numbers("offsets", 1, 25, 4).requires_grad_()
logits = numbers("logits", 1, 25, 2).requires_grad_()
faces = [torch.tensor([[0.11, 0.14, 0.47, 0.52, 1]])]
box_loss, class_loss = MultiBoxLoss(cfg, "face", False)((offsets, logits, priors), faces)
(box_loss + class_loss).backward()
show("box loss", box_loss)
show("class loss", class_loss)
show("grad", logits.grad)
show("detections", Detect(cfg)(offsets, logits.softmax(2), priors))
