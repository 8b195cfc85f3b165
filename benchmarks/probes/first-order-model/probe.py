"""Detect keypoints in two frames and animate the first with the motion of the second."""

import torch
from modules.generator import OcclusionAwareGenerator
from modules.keypoint_detector import KPDetector
from probing import fill, numbers, show

device = "cuda" if torch.cuda.is_available() else "cpu"
sizes = {"block_expansion": 4, "max_features": 8}
shared = {"num_kp": 3, "num_channels": 3, "estimate_jacobian": True, **sizes}
detector = fill(KPDetector(num_blocks=2, temperature=0.1, **shared)).to(device).eval()
detector.jacobian.weight.data.mul_(0.05)
detector.jacobian.bias.data.copy_(torch.tensor([1.0, 0, 0, 1] * 3))
generator = OcclusionAwareGenerator(
    num_down_blocks=1,
    num_bottleneck_blocks=1,
    estimate_occlusion_map=True,
    dense_motion_params={"num_blocks": 2, "scale_factor": 0.5, **sizes},
    **shared,
)
fill(generator).to(device).eval()
source, driving = (numbers(name, 2, 3, 16, 16).abs().to(device) for name in ("source", "driving"))
keypoints = detector(driving)
frames = generator(source, kp_driving=keypoints, kp_source=detector(source))
(frames["prediction"] - driving).abs().sum().backward()
show("keypoints", keypoints["value"])
show("deformed", frames["deformed"])
show("prediction", frames["prediction"])
show("grad generator", generator.first.conv.weight.grad)
