"""Learn two tasks with elastic weight consolidation, and with iCaRL's exemplars."""

from argparse import Namespace

import torch
from model import ewc, icarl
from probing import DEVICE, fill, numbers, show

options = Namespace(n_layers=1, n_hiddens=4, memory_strength=1.0, data_file="", lr=0.1)
options.n_memories, options.samples_per_task, options.cuda = 4, 4, DEVICE == "cuda"
net, rows = fill(ewc.Net(3, 2, 2, options)).to(DEVICE), numbers("rows", 4, 3).to(DEVICE)
labels = torch.tensor([0, 1, 0, 1]).to(DEVICE)
for task in 0, 1, 1:
    net.observe(rows, task, labels)
show("ewc", net(rows, 1))
icarl.ResNet18, options.data_file = lambda outputs: torch.nn.Linear(3, outputs), "cifar100.pt"
net = fill(icarl.Net(3, 4, 2, options)).to(DEVICE)
net.observe(rows, 0, labels)
show("icarl", net(rows, 0))
