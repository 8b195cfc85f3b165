"""The classifier pushes target samples to the unknown class's boundary, and the features away."""

import torch
from probing import DEVICE, fill, integers, numbers, show, stub

stub("torchvision")
from models.basenet import ResClassifier  # noqa: E402
from utils.utils import bce_loss  # noqa: E402

features = fill(torch.nn.Linear(5, 6), 0.8).to(DEVICE)
classifier = fill(ResClassifier(num_classes=4, unit_size=6), 0.8).to(DEVICE)
source, target = numbers("source", 4, 5).to(DEVICE), numbers("target", 4, 5).to(DEVICE)
torch.nn.functional.cross_entropy(classifier(features(source)), integers("labels", 3, 4)).backward()
for strength in 1.0, 0.3:
    classifier.set_lambda(strength)
    unknown = classifier(features(target), reverse=True).softmax(1)[:, -1]
    loss = bce_loss(unknown, torch.full_like(unknown, 0.5))
    loss.backward()
    show("loss", loss)
    show("feature grad", features.weight.grad)
    show("classifier grad", classifier.classifier[0].weight.grad)
