"""The three margin heads under the focal loss, imported from the package as train.py does."""

import models
import torch
from probing import fill, numbers, show

if torch.cuda.is_available():
    device = "cuda"
elif hasattr(torch.backends, "mps") and torch.backends.mps.is_available():
    device = "mps"
else:
    device = "cpu"
labels = torch.tensor([2, 0, 4, 2]).to(device)
for head in (
    models.ArcMarginProduct(6, 5, s=8),
    models.AddMarginProduct(6, 5, s=8),
    models.SphereProduct(6, 5),
):
    fill(head).to(device)
    features = numbers("features", 4, 6).to(device).requires_grad_()
    loss = models.FocalLoss(gamma=2)(head(features, labels), labels)
    loss.backward()
    show(type(head).__name__ + " loss", loss)
    show("grad features", features.grad)
    show("grad weight", head.weight.grad)
