"""Three iterations of the repository's own training step on four padded videos."""

from argparse import Namespace
from types import SimpleNamespace
from unittest import mock

import numpy as np
import torch
from probing import fill, numbers, show, stub

stub("video_dataset", "tensorboard_logger", "utils", "classificationMAP")
from model import Model  # noqa: E402
from train import train  # noqa: E402

model = fill(Model(5, 3), 0.8).eval()
features = numbers("features", 4, 12, 5).numpy()
features[1, 7:] = 0
videos = SimpleNamespace(load_data=lambda **_: (features, np.eye(3)[[0, 0, 2, 2]]))
options, optimizer = (
    Namespace(num_similar=2, batch_size=4, Lambda=0.5),
    torch.optim.Adam(model.parameters(), 0.05),
)
for iteration in range(3):
    train(iteration, videos, options, model, optimizer, mock.Mock(), torch.device("cpu"))
show("classifier", model.classifier.weight)
