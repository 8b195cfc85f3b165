"""A training step of WaveNet on a length that its dilations have to pad."""

import torch
from probing import fill, numbers, show, stub
from torch.nn import functional

stub("librosa")
from wavenet_model import WaveNetModel  # noqa: E402

device = "cuda" if torch.cuda.is_available() else "cpu"
model = WaveNetModel(3, 2, 4, 4, 5, 5, classes=6, output_length=3)
fill(model, scale=0.8).to(device)

scores = model(numbers("samples", 2, 6, model.receptive_field + 2).to(device))
functional.cross_entropy(scores, torch.tensor([0, 5, 2, 3, 1, 4]).to(device)).backward()
show("scores", scores)
show("grad start", model.start_conv.weight.grad)
show("grad filter", model.filter_convs[2].weight.grad)
