"""Decode detections through an old-style Function whose forward is called directly."""

from probing import numbers, show, stub

stub("cv2")
from layers.functions import Detect, PriorBox  # noqa: E402

config = {"min_dim": 300, "feature_maps": [2, 1], "steps": [150, 300], "variance": [0.1, 0.2]}
config.update(min_sizes=[60, 130], max_sizes=[130, 210], aspect_ratios=[[2], [2]], clip=True)
priors = PriorBox(config).forward()
predictions = numbers("offsets", 1, len(priors), 4), numbers("scores", len(priors), 3).softmax(1)
boxes, scores = Detect(3, 0, config).forward(predictions, priors)
show("boxes", boxes)
show("scores", scores)
