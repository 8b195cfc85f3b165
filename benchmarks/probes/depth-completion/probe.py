"""Warp a neighbouring frame by depth and pose, and take the photometric loss."""

import torch
from criteria import PhotometricLoss, SmoothnessLoss
from inverse_warp import Intrinsics, homography_from
from probing import DEVICE, given, numbers, show, step

camera = Intrinsics(16, 12, 14.0, 14.0, 7.5, 5.5).cuda().scale(6, 8)
near, current = (numbers(name, 2, 3, 6, 8).abs().to(DEVICE) for name in ("near", "current"))
depth = given("depth", 2, 1, 6, 8)
rotation = (torch.eye(3) + 0.05 * numbers("rotation", 2, 3, 3)).to(DEVICE)
warped = homography_from(near, depth + 3, rotation, numbers("shift", 2, 3).to(DEVICE) * 0.4, camera)
show("warped", warped)
step("photometric", PhotometricLoss()(current, warped), depth)
step("smoothness", SmoothnessLoss()(depth), depth)
