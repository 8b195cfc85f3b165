"""Warp images by affine and thin-plate transformations, and count soft inliers."""

import torch
from probing import given, numbers, show, step, stub

stub("skimage", "pandas")
from geotnf.transformation import GeometricTnf  # noqa: E402
from model.loss import WeakInlierCount  # noqa: E402

change = given("change", 2, 6)
theta = torch.tensor([1.0, 0, 0, 0, 1, 0]) + 0.2 * change
images = numbers("images", 2, 3, 7, 7)
show("affine", GeometricTnf("affine", out_h=5, out_w=6, use_cuda=False)(images, theta))
show(
    "spline",
    GeometricTnf("tps", out_h=5, out_w=6, use_cuda=False)(images, numbers("points", 2, 18)),
)
count = WeakInlierCount(h_matches=4, w_matches=4, use_cuda=False, normalize_inlier_count=True)
step("inliers", count(theta, numbers("matches", 2, 16, 4, 4).abs()), change)
