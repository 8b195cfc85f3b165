"""Detect keypoints in two frames and move the first frame to the pose of the second."""

from modules.generator import MotionTransferGenerator
from modules.keypoint_detector import KPDetector
from probing import DEVICE, fill, numbers, show, step

common = {"num_kp": 2, "kp_variance": "matrix", "num_channels": 3}
size = {"block_expansion": 4, "max_features": 8, "num_blocks": 2}
embedding = {"use_heatmap": True, "norm_const": 10, "heatmap_type": "difference"}
motion = dict(
    size,
    use_mask=True,
    use_correction=True,
    mask_embedding_params=dict(embedding, use_deformed_source_image=True),
)
detector = fill(KPDetector(temperature=0.1, **common, **size)).to(DEVICE)
generator = MotionTransferGenerator(
    num_refinement_blocks=1,
    dense_motion_params=motion,
    kp_embedding_params=embedding,
    **common,
    **size,
)
fill(generator, 0.1).to(DEVICE)
source, driving = (
    numbers(name, 2, 3, 1, 16, 16).abs().to(DEVICE) for name in ("source", "driving")
)
out = generator(source, kp_driving=detector(driving), kp_source=detector(source))
show("prediction", out["video_prediction"])
step("deformed", out["video_deformed"], detector.predictor.decoder.conv.weight)
