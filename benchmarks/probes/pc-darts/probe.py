"""An architecture step and a weight step of the partially connected search network."""

from argparse import Namespace

import torch
from probing import fill, numbers, show, stub
from torch import nn

stub("torchvision", "torchvision.transforms")
import utils  # noqa: E402
from architect import Architect  # noqa: E402
from model_search import Network  # noqa: E402

mps = hasattr(torch.backends, "mps") and torch.backends.mps.is_available()
device = "cuda" if torch.cuda.is_available() else "mps" if mps else "cpu"
criterion = nn.CrossEntropyLoss()
model = fill(Network(8, 6, 3, criterion, steps=2, multiplier=2), scale=0.5).to(device)
for index, weights in enumerate(model.arch_parameters()):
    weights.data.copy_(numbers(str(index), *weights.shape))
options = Namespace(momentum=0.9, weight_decay=0.0, arch_learning_rate=0.01, arch_weight_decay=0.0)
images, labels = numbers("images", 4, 3, 8, 8).to(device), torch.tensor([0, 5, 2, 3]).to(device)
Architect(model, options).step(images, labels, images, labels, 0.1, None, unrolled=False)
for weights in model.arch_parameters():
    show("grad architecture", weights.grad)
logits = model(images)
show("logits", logits)
show("accuracy", torch.stack(utils.accuracy(logits, labels, topk=(1, 5))))
print(model.genotype().normal)
