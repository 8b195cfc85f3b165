"""Two meta-steps: clone the network, adapt the clone to a task, and move towards it."""

import torch
from models import OmniglotModel
from probing import DEVICE, fill, integers, numbers, show
from torch import nn

meta = fill(OmniglotModel(3)).to(DEVICE)
outer = torch.optim.SGD(meta.parameters(), 0.5)
for task in "ab":
    net = meta.clone()
    loss = nn.functional.nll_loss(net(numbers(task, 6, 28, 28).to(DEVICE)), integers(task, 3, 6))
    loss.backward()
    torch.optim.SGD(net.parameters(), 0.1).step()
    meta.point_grad_to(net)
    outer.step()
    show("loss", loss)
show("classifier", meta.classifier[0].weight)
