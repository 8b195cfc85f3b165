"""Training and test loops of the prototypical, matching and MAML methods on a tiny backbone."""

import backbone
import torch
from methods.maml import MAML
from methods.matchingnet import MatchingNet
from methods.protonet import ProtoNet
from probing import fill, numbers, show

mps = hasattr(torch.backends, "mps") and torch.backends.mps.is_available()
device = "cuda" if torch.cuda.is_available() else "mps" if mps else "cpu"


def features():
    net = torch.nn.Sequential(backbone.Flatten(), backbone.Linear_fw(12, 5))
    net.final_feat_dim = 5
    return net


episodes = [(numbers(f"episode {index}", 3, 4, 3, 2, 2), None) for index in range(4)]
for method in (ProtoNet, MatchingNet, MAML):
    model = fill(method(features, n_way=3, n_support=2), scale=0.6)
    model = model.cuda() if device == "cuda" else model.to(device)
    model.train_loop(0, episodes, torch.optim.SGD(model.parameters(), lr=0.002))
    show(method.__name__, model.feature[1].weight)
    model.test_loop(episodes)
