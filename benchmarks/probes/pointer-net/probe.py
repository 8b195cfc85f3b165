"""The bidirectional pointer network that Train.py builds, on tours of four cities."""

import torch
from PointerNet import PointerNet
from probing import numbers, show
from torch import nn

model = PointerNet(4, 6, 2, 0.0, True)
for name, weight in model.named_parameters():
    if weight.requires_grad or name == "decoder_input0":
        weight.data.copy_(numbers(name, *weight.shape))
scores, tours = model(numbers("cities", 2, 4, 2))
target = torch.tensor([0, 2, 1, 3, 3, 1, 0, 2])
nn.functional.cross_entropy(scores.contiguous().view(-1, 4), target).backward()
print("tours", tours.tolist())
show("scores", scores)
show("grad", model.embedding.weight.grad)
