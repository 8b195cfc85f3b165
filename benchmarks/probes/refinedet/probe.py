"""Both multibox losses on made-up predictions, then detection."""

import torch
from probing import given, numbers, show, step, stub

stub("cv2")
from layers import Detect_RefineDet, RefineDetMultiBoxLoss  # noqa: E402

priors = torch.cat([0.5 + 0.3 * numbers("centres", 30, 2), 0.35 + 0.1 * numbers("sizes", 30, 2)], 1)
predicted = [given(name, 2, 30, size) for name, size in zip("abcd", (4, 2, 4, 3))]
targets = [
    torch.tensor([[0.11, 0.13, 0.52, 0.47, 0], [0.43, 0.55, 0.87, 0.9, 1]]),
    torch.tensor([[0.23, 0.27, 0.66, 0.71, 1]]),
]
for classes, logits in (2, predicted[1]), (3, predicted[3]):
    loss = RefineDetMultiBoxLoss(
        classes, 0.5, True, 0, True, 3, 0.5, False, False, use_ARM=classes == 3
    )
    step("loss", sum(loss((*predicted, priors), targets)), logits)
with torch.no_grad():
    detect = Detect_RefineDet(3, 320, 0, 8, 0.3, 0.45, 0.3, 8)
    show(
        "detections",
        detect(
            predicted[0], predicted[1].softmax(2), predicted[2], predicted[3].softmax(2), priors
        ),
    )
