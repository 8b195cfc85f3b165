"""The identity, triplet and centre losses, built from a configuration as training does."""

from argparse import Namespace

import torch
from layers import make_loss_with_center
from probing import fill, numbers, show
from torch import nn

device = "cuda" if torch.cuda.is_available() else "cpu"
config = Namespace(
    MODEL=Namespace(
        NAME="resnet18", DEVICE=device, METRIC_LOSS_TYPE="triplet_center", IF_LABELSMOOTH="on"
    ),
    SOLVER=Namespace(MARGIN=0.3, CENTER_LOSS_WEIGHT=0.005),
)
criterion, centres = make_loss_with_center(config, 4)
fill(centres)
classifier = fill(nn.Linear(512, 4), scale=0.1).to(device)
features = numbers("features", 6, 512).to(device).requires_grad_()
loss = criterion(classifier(features), features, torch.tensor([0, 0, 3, 3, 1, 1]).to(device))
loss.backward()
show("loss", loss)
show("grad classifier", classifier.weight.grad)
show("grad features", features.grad)
show("grad centres", centres.centers.grad)
