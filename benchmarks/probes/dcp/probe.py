"""Register two point clouds with the SVD head, through the script's own evaluation loop."""

from argparse import Namespace

import torch
from probing import fill, numbers, show, stub

stub("h5py", "tensorboardX", "data")
from main import test_one_epoch  # noqa: E402
from model import DCP  # noqa: E402

mps = hasattr(torch.backends, "mps") and torch.backends.mps.is_available()
device = "cuda" if torch.cuda.is_available() else "mps" if mps else "cpu"
args = Namespace(emb_dims=16, cycle=False, emb_nn="dgcnn", pointer="identity", head="svd")
net = DCP(args)
for name, parameter in fill(net.emb_nn, scale=0.25).named_parameters():
    if name.startswith("bn") and name.endswith("weight"):
        parameter.data.fill_(1)
turn = torch.tensor([[0.8, -0.6, 0], [0.6, 0.8, 0], [0, 0, 1]]).repeat(2, 1, 1)
source, shift, angles = numbers("points", 2, 3, 24), numbers("shift", 2, 3) * 0.2, torch.zeros(2, 3)
target = torch.from_numpy(turn.numpy() @ source.numpy()) + shift.unsqueeze(2)
batch = source, target, turn, shift, turn.transpose(1, 2), -shift, angles, angles
results = test_one_epoch(args, net.to(device), [batch])
print("loss and errors", *(f"{value:.4g}" for value in results[:6]))
show("rotations", torch.from_numpy(results[8]))
