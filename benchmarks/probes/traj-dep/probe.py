"""The graph network on DCT coefficients, with the training loss and both evaluation errors."""

import torch
from probing import fill, numbers, show
from utils import loss_funcs, model

mps = hasattr(torch.backends, "mps") and torch.backends.mps.is_available()
device = "cuda" if torch.cuda.is_available() else "mps" if mps else "cpu"
used = list(range(6, 18))
net = fill(model.GCN(4, 5, 0.0, num_stage=1, node_n=len(used))).to(device)
poses = (0.5 * numbers("poses", 2, 6, 99)).to(device)
outputs = net(numbers("coefficients", 2, len(used), 4).to(device))
loss = loss_funcs.sen_loss(outputs, poses, used, 4)
loss.backward()
show("loss", loss)
show("grad", net.gc1.weight.grad)
show("angle error", loss_funcs.euler_error(outputs, poses, 3, used, 4))
show("position error", loss_funcs.mpjpe_error(outputs, poses, 3, used, 4))
