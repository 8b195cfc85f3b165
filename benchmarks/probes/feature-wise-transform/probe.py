"""Episodes of the prototypical and matching networks through their own training and test loops."""

import torch
from probing import DEVICE, fill, numbers, stub
from torch import nn

stub("tensorboardX")
from methods.matchingnet import MatchingNet  # noqa: E402
from methods.protonet import ProtoNet  # noqa: E402


def backbone(**_):
    layer = nn.Linear(5, 4)
    layer.final_feat_dim = 4
    return layer


episodes = [(numbers(str(index), 2, 4, 5), None) for index in range(10)]
for method in ProtoNet, MatchingNet:
    model = fill(method(backbone, n_way=2, n_support=2), 0.5)
    model = model.cuda() if DEVICE == "cuda" else model.to(DEVICE)
    model.train_loop(0, episodes, torch.optim.SGD(model.parameters(), 1e-4), 0)
    model.test_loop(episodes)
