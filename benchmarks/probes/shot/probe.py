"""The smoothed source loss, then accuracy and centroid pseudo-labels on target digits."""

import io
import sys
from types import SimpleNamespace

import torch
from probing import DEVICE, fill, integers, numbers, step, stub
from torch.utils.data import DataLoader, TensorDataset

sys.path.insert(0, "digit")
stub("torchvision", "tqdm", "data_load")
import network  # noqa: E402
import uda_digit  # noqa: E402
from loss import CrossEntropyLabelSmooth  # noqa: E402

parts = (
    network.LeNetBase(),
    network.feat_bottleneck(800, 8, "bn"),
    network.feat_classifier(3, 8, "wn"),
)
model = fill(torch.nn.Sequential(*parts)).to(DEVICE).eval()
images, labels = numbers("digits", 9, 1, 28, 28), integers("labels", 3, 9)
step(
    "loss", CrossEntropyLabelSmooth(3)(model(images.to(DEVICE)), labels), parts[1].bottleneck.weight
)
loader = DataLoader(TensorDataset(images, labels.cpu()), 4)
print(*(f"{value:.4f}" for value in uda_digit.cal_acc(loader, *parts)))
print(uda_digit.obtain_label(loader, *parts, SimpleNamespace(out_file=io.StringIO())).tolist())
