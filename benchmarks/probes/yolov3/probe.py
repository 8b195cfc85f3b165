"""A shrunken Darknet with one YOLO layer: loss, gradients, detections and their suppression."""

from pathlib import Path

import torch
from probing import fill, numbers, show, stub

stub("matplotlib", "matplotlib.pyplot", "matplotlib.patches")
from models import Darknet  # noqa: E402
from utils.utils import non_max_suppression  # noqa: E402

mps = hasattr(torch.backends, "mps") and torch.backends.mps.is_available()
device = "cuda" if torch.cuda.is_available() else "mps" if mps else "cpu"
layers = [
    "[net] channels=3 height=32",
    "[convolutional] batch_normalize=1 filters=8 size=3 stride=4 activation=leaky",
    "[convolutional] filters=14 size=3 stride=2 activation=linear",
    "[yolo] mask=0,1 anchors=8,10,20,16 classes=2",
]
Path("small.cfg").write_text(" ".join(layers).replace(" ", "\n"))
model = fill(Darknet("small.cfg"), scale=0.5).to(device)
targets = torch.tensor([[0, 1, 0.3, 0.4, 0.25, 0.3], [1, 0, 0.6, 0.7, 0.6, 0.45]])
loss, outputs = model(numbers("images", 2, 3, 32, 32).to(device), targets.to(device))
loss.backward()
show("loss", loss)
show("grad", model.module_list[0][0].weight.grad)
show("outputs", outputs)
for detections in non_max_suppression(outputs, 0.5, 0.3):
    show("detections", detections)
