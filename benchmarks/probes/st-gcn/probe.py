"""The two-stream spatial-temporal graph network on a short skeleton sequence."""

import torch
from net.st_gcn_twostream import Model
from probing import fill, numbers, show
from torch import nn

mps = hasattr(torch.backends, "mps") and torch.backends.mps.is_available()
device = "cuda" if torch.cuda.is_available() else "mps" if mps else "cpu"
model = fill(Model(2, 3, {"layout": "openpose", "strategy": "spatial"}, True), scale=0.3)
model = model.to(device)
logits = model(numbers("skeletons", 2, 2, 8, 18, 1).to(device))
nn.functional.cross_entropy(logits, torch.tensor([2, 0]).to(device)).backward()
show("logits", logits)
show("grad joints", model.origin_stream.fcn.weight.grad)
show("grad motion", model.motion_stream.fcn.weight.grad)
