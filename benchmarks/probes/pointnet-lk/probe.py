"""Register two pairs of point clouds with the centring that the training script uses."""

from probing import DEVICE, fill, numbers, show, stub

stub("ptlk.data")
from ptlk import pointlk, pointnet, se3  # noqa: E402

model = pointlk.PointLK(fill(pointnet.PointNet_features(256, scale=4), 1.0), 0.1).to(DEVICE).eval()
template = numbers("points", 2, 30, 3).to(DEVICE)
motion = se3.exp(numbers("twist", 2, 6).to(DEVICE) * 0.1)
residual = model.do_forward(model, template, se3.transform(motion.unsqueeze(1), template), 1)
show("residual", residual)
show("estimate", model.g)
