"""Pick exemplars for two classes by herding, and classify by the nearest mean."""

import torch
from probing import DEVICE, fill, numbers, show, stub
from torch import nn

stub("PIL")
import model as icarl  # noqa: E402

icarl.Image.fromarray = torch.from_numpy
net = fill(icarl.iCaRLNet(6, 2), 0.05).to(DEVICE).eval()
for layer in net.modules():
    if isinstance(layer, nn.BatchNorm2d):
        layer.weight.data += 0.8
classes = [numbers(name, 3, 3, 32, 32) + shift for name, shift in (("a", -1), ("b", 1))]
for images in classes:
    net.construct_exemplar_set(images.numpy(), 1, torch.clone)
print(net.classify(torch.stack([classes[1][0], classes[0][2]]).to(DEVICE), torch.clone).tolist())
show("means", torch.stack(net.exemplar_means))
