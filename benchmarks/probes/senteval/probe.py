"""Fit the transfer classifier on made-up sentence embeddings, then score and predict."""

import sys

from probing import fill, numbers, show, stub

stub("sklearn", "sklearn.linear_model", "sklearn.model_selection", "sklearn.metrics")
sys.modules["sklearn"].__version__ = "0.20.0"
from senteval.tools.classifier import MLP  # noqa: E402

embeddings = numbers("embeddings", 40, 5).numpy()
labels = embeddings[:, :3].argmax(1)
options = {"nhid": 6, "optim": "adam,lr=0.05", "epoch_size": 2, "max_epoch": 4, "batch_size": 8}
classifier = MLP(options, 5, 3, l2reg=0.001)
fill(classifier.model, 0.8)
print(f"{classifier.fit(embeddings[:24], labels[:24], (embeddings[24:32], labels[24:32])):.3f}")
print(f"{classifier.score(embeddings[32:], labels[32:]):.3f}")
print(classifier.predict(embeddings[32:]).ravel().tolist())
show("weights", classifier.model[0].weight)
