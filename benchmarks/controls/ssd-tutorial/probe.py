"""The multibox loss and non-maximum suppression on made-up predictions for a few default boxes."""

from argparse import Namespace

import torch
from probing import numbers, show, stub

stub("torchvision", "torchvision.transforms", "torchvision.transforms.functional")
from model import SSD300, MultiBoxLoss  # noqa: E402

priors = torch.cat([0.5 + 0.25 * numbers("centres", 30, 2), 0.4 + 0.1 * numbers("sides", 30, 2)], 1)
offsets, scores = (
    numbers("offsets", 2, 30, 4).requires_grad_(),
    numbers("scores", 2, 30, 3).requires_grad_(),
)
boxes = [
    torch.tensor([[0.1, 0.15, 0.5, 0.55], [0.5, 0.4, 0.9, 0.85]]),
    torch.tensor([[0.3, 0.3, 0.7, 0.75]]),
]
loss = MultiBoxLoss(priors)(offsets, scores, boxes, [torch.tensor([1, 2]), torch.tensor([2])])
loss.backward()
show("loss", loss)
show("grad offsets", offsets.grad)
show("grad scores", scores.grad)

detector = Namespace(priors_cxcy=priors, n_classes=3)  # All that suppression needs of the network.
for kept, labels, _ in zip(*SSD300.detect_objects(detector, offsets, scores, 0.35, 0.3, 8)):
    show("boxes", kept)
    print("labels", labels.tolist())
