"""The mutual information loss between segmentations of an image and of its warped copy."""

import sys

import torch
from probing import fill, numbers, show, stub
from torch import nn

stub("cv2", "PIL", "matplotlib", "matplotlib.pyplot")
sys.path.insert(0, "code")
from utils.segmentation.IID_losses import IID_segmentation_loss  # noqa: E402

head = fill(nn.Sequential(nn.Conv2d(2, 3, 1), nn.Softmax(1)), scale=4.0)
images = numbers("images", 2, 2, 6, 6)
warps = torch.eye(2, 3) + 0.2 * numbers("warps", 2, 2, 3)
loss, plain = IID_segmentation_loss(
    head(images), head(images + 0.1), warps, torch.ones(2, 6, 6), 1.5, 0, 0, 0
)
loss.backward()
show("loss", loss)
show("plain loss", plain)
show("grad", head[0].weight.grad)
