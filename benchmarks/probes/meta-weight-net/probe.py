"""The script's own bilevel training step and test loop, on a shallow network and made-up images."""

import contextlib
import functools
import importlib
import io
import sys

import torch
from probing import numbers, show, stub
from torch.utils.data import DataLoader, TensorDataset

stub("torchvision", "torchvision.transforms", "torchvision.datasets")
stub("matplotlib", "matplotlib.pyplot", "load_corrupted_data")


def dataset(name):
    return TensorDataset(numbers(name, 4, 3, 8, 8), torch.tensor([1, 7, 4, 0]))


sys.modules["load_corrupted_data"].CIFAR10.return_value = dataset("unused")
with contextlib.redirect_stdout(io.StringIO()):
    script = importlib.import_module("MW-Net")
script.ResNet32 = functools.partial(script.ResNet32, num_blocks=[1, 1, 1])
model = script.build_model()
optimizer = torch.optim.SGD(model.params(), lr=0.1)
for net in model, script.vnet:
    for name, weight in net.named_params(net):
        weight.data.copy_(0.4 * numbers(name, *weight.shape))
noisy, clean = DataLoader(dataset("noisy"), 4), DataLoader(dataset("clean"), 4)
script.train(noisy, clean, model, script.vnet, optimizer, torch.optim.Adam(script.vnet.params()), 0)
show("grad weighting", 1000 * script.vnet.linear2.weight.grad)
show("grad classifier", model.linear.weight.grad)
script.test(model, clean)
