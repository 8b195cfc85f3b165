"""Match priors to faces and take the multi-box loss."""

import torch
from probing import DEVICE, given, numbers, step, stub

stub("cv2")
from layers.functions.prior_box import PriorBox  # noqa: E402
from layers.modules import MultiBoxLoss  # noqa: E402

settings = {"min_sizes": [[16, 32]], "steps": [8], "clip": False}
priors = PriorBox(settings, image_size=(32, 32)).forward().to(DEVICE)
face = torch.cat([torch.tensor([0.1, 0.2, 0.6, 0.7]), numbers("marks", 10).abs(), torch.ones(1)])
outputs = [given(str(width), 2, 32, width) for width in (4, 2, 10)]
criterion = MultiBoxLoss(2, 0.35, True, 0, True, 3, 0.35, False)
losses = criterion(outputs, priors, [face[None].to(DEVICE)] * 2)
for label, loss, output in zip(["boxes", "classes", "marks"], losses, outputs):
    step(label, loss, output)
