"""The ArcFace head with the default GPU list, the focal loss, and top-1 and top-5 accuracy."""

from probing import DEVICE, fill, integers, numbers, step, stub
from torch import nn

stub("torchvision", "torchvision.transforms", "matplotlib", "matplotlib.pyplot", "PIL", "bcolz")
stub("sklearn", "sklearn.model_selection", "sklearn.decomposition")
from head.metrics import ArcFace  # noqa: E402
from loss.focal import FocalLoss  # noqa: E402
from util.utils import accuracy  # noqa: E402

backbone, head = fill(nn.Linear(5, 6), 1.0).to(DEVICE), fill(ArcFace(6, 7, [0], s=8.0), 1.0)
labels = integers("people", 7, 8)
scores = head(backbone(numbers("faces", 8, 5).to(DEVICE)), labels)
step("loss", FocalLoss()(scores, labels), head.weight)
print(*(f"{value.item():.2f}" for value in accuracy(scores.detach(), labels, topk=(1, 5))))
