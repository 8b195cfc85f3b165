"""A step of differentiable architecture search."""

import sys
from argparse import Namespace

import torch
from probing import DEVICE, fill, integers, numbers, show, step, stub

sys.path.insert(0, "cnn")
stub("torchvision", "torchvision.transforms")
from architect import Architect  # noqa: E402
from model_search import Network  # noqa: E402
from utils import accuracy, drop_path  # noqa: E402

net = fill(Network(2, 3, 3, torch.nn.CrossEntropyLoss(), steps=1, multiplier=1)).to(DEVICE)
for index, weights in enumerate(net.arch_parameters()):
    weights.data.copy_(numbers(str(index), *weights.shape))
images, labels = numbers("images", 4, 3, 8, 8).to(DEVICE), integers("labels", 3, 4)
options = Namespace(momentum=0.9, weight_decay=0.1, arch_learning_rate=0.1, arch_weight_decay=0)
optimizer = torch.optim.SGD(net.parameters(), 0.1)
Architect(net, options).step(images, labels, images, labels, 0.1, optimizer, False)
show("alphas", net.arch_parameters()[0])
step("logits", net(images), net.classifier.weight)
print("top", [float(share) for share in accuracy(net(images), labels, (1, 2))])
print("dropped", list(drop_path(images.clone(), 0.5).shape))
