"""Targets for the region proposal network and for the second stage."""

import sys
from argparse import Namespace

import numpy as np
import torch
from probing import DEVICE, fill, given, show, step, stub

stub("cv2", "torchvision", "torchvision.models", "model.roi_crop.functions.roi_crop")
sys.modules["easydict"] = Namespace(EasyDict=Namespace)
sys.path.insert(0, "lib")
from model.rpn.anchor_target_layer import _AnchorTargetLayer  # noqa: E402
from model.rpn.proposal_target_layer_cascade import _ProposalTargetLayer  # noqa: E402
from model.utils.net_utils import _affine_grid_gen, _smooth_l1_loss, clip_gradient  # noqa: E402

np.random.seed(0)
truth = torch.tensor([[[9.0, 11, 50, 47, 1], [31, 22, 77, 91, 2]]]).to(DEVICE)
size, count = torch.tensor([[96.0, 96, 1]]).to(DEVICE), torch.tensor([2]).to(DEVICE)
targets = _AnchorTargetLayer(16, [2, 3], [1, 2])((given("scores", 1, 8, 6, 6), truth, size, count))
for target in targets:
    show("anchors", target)
boxes = given("boxes", *targets[1].shape)
step("loss", _smooth_l1_loss(boxes, *targets[1:], sigma=3, dim=[1, 2, 3]), boxes)
regions = torch.tensor([[[0.0, 10, 10, 48, 50], [0, 5, 30, 45, 70]]]).to(DEVICE)
for target in _ProposalTargetLayer(3)(regions, truth, count):
    show("regions", target)
show("grid", _affine_grid_gen(regions[0], (6, 6), 3))
layer = fill(torch.nn.Linear(2, 2)).to(DEVICE)
layer(given("rows", 3, 2)).sum().backward()
clip_gradient(layer, 0.5)
show("clipped", layer.weight.grad)
