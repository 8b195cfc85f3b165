"""The label graph and its classifier on a one-layer backbone."""

import pickle
import tempfile
from types import SimpleNamespace

import numpy as np
from probing import fill, numbers, show, stub
from torch import nn

stub("torchvision", "torchvision.models", "PIL")
from models import GCNResnet  # noqa: E402

layers = {
    name: nn.Sequential()
    for name in ("bn1", "relu", "maxpool", "layer1", "layer2", "layer3", "layer4")
}
backbone = SimpleNamespace(conv1=nn.Conv2d(3, 2048, 1), **layers)
counts = {"adj": 10 * numbers("pairs", 4, 4).abs().numpy(), "nums": np.array([9, 12, 10, 14])}
with tempfile.NamedTemporaryFile() as file:
    pickle.dump(counts, file)
    file.flush()
    model = GCNResnet(backbone, 4, in_channel=5, t=0.4, adj_file=file.name)
for part in model.features, model.gc1, model.gc2:
    fill(part, scale=0.1)
scores = model(numbers("images", 2, 3, 14, 14), numbers("words", 2, 4, 5))
nn.MultiLabelSoftMarginLoss()(scores, (numbers("labels", 2, 4) > 0).float()).backward()
show("graph", model.A)
show("scores", scores)
show("grad", model.gc1.weight.grad)
