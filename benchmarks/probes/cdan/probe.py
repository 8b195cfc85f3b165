"""The digit script's own training and test loops, with entropy-conditioned adversarial loss."""

import sys
from argparse import Namespace

import torch
from probing import fill, numbers, show, stub
from torch.utils.data import DataLoader, TensorDataset

sys.path.insert(0, "pytorch")
stub("torchvision", "PIL")
import network  # noqa: E402
import train_svhnmnist  # noqa: E402

mps = hasattr(torch.backends, "mps") and torch.backends.mps.is_available()
device = "cuda" if torch.cuda.is_available() else "mps" if mps else "cpu"
model = fill(network.LeNet(), scale=0.08).to(device)
adversary = fill(network.AdversarialNetwork(5000, 8), scale=0.2).to(device)
adversary.iter_num = 2000
for module in (*model.modules(), *adversary.modules()):
    if isinstance(module, (torch.nn.Dropout, torch.nn.Dropout2d)):
        module.p = 0.0
source, target = (
    DataLoader(TensorDataset(numbers(name, 6, 1, 28, 28), torch.arange(6)), 3)
    for name in ("source", "target")
)
optimizers = [torch.optim.SGD(net.parameters(), lr=0.03) for net in (model, adversary)]
args = Namespace(log_interval=1, batch_size=3)
for method in ("CDAN-E", "CDAN"):
    train_svhnmnist.train(args, model, adversary, None, source, target, *optimizers, 500, 0, method)
    show("grad features", model.conv_params[0].weight.grad)
    show("grad adversary", adversary.ad_layer1.weight.grad)
train_svhnmnist.test(args, model, target)
