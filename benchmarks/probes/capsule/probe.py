"""A narrow capsule network with dynamic routing, under its margin and reconstruction losses."""

import torch
from probing import fill, numbers, show, stub

stub("torchvision", "torchvision.utils")
from capsule_network import CapsuleNetwork  # noqa: E402

if torch.cuda.is_available():
    device = "cuda"
elif hasattr(torch.backends, "mps") and torch.backends.mps.is_available():
    device = "mps"
else:
    device = "cpu"
network = fill(CapsuleNetwork(17, 17, 1, 1, 3, 4, 32, 3, 5), scale=0.5).to(device)
images = numbers("images", 2, 1, 17, 17).abs().to(device)
capsules = network(images)
loss = network.loss(images, capsules, torch.eye(3)[[2, 0]].to(device))
loss.backward()
show("capsules", capsules)
show("loss", loss)
show("grad routing", network.digits.W.grad)
show("grad first layer", network.conv1.conv0.weight.grad)
show("grad decoder", network.reconstruct0.weight.grad)
