"""The meta-embedding classifier with the discriminative centroid loss."""

import torch
from probing import fill, numbers, show, stub
from torch import nn

stub("matplotlib", "matplotlib.pyplot", "sklearn", "sklearn.metrics")
from loss.DiscCentroidsLoss import DiscCentroidsLoss  # noqa: E402
from models.MetaEmbeddingClassifier import MetaEmbedding_Classifier  # noqa: E402

mps = hasattr(torch.backends, "mps") and torch.backends.mps.is_available()
device = "cuda" if torch.cuda.is_available() else "mps" if mps else "cpu"
classifier = fill(MetaEmbedding_Classifier(5, 4)).to(device)
criterion = fill(DiscCentroidsLoss(4, 5), scale=1.0).to(device)
features = numbers("features", 6, 5).to(device).requires_grad_()
labels = torch.tensor([0, 3, 1, 1, 2, 0]).to(device)
logits, (direct, _) = classifier(features, criterion.centroids.data)
attraction = criterion(direct, labels)
(nn.functional.cross_entropy(logits, labels) + attraction).backward()
show("logits", logits)
show("centroid loss", attraction)
show("grad features", features.grad)
show("grad centroids", criterion.centroids.grad)
show("grad classifier", classifier.cosnorm_classifier.weight.grad)
