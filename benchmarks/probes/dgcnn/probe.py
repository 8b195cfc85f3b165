"""Classify point clouds through dynamic neighbour graphs, with the label-smoothed loss."""

import sys
from argparse import Namespace

import torch
from probing import fill, numbers, show

sys.path.insert(0, "pytorch")
from model import DGCNN
from util import cal_loss

mps = hasattr(torch.backends, "mps") and torch.backends.mps.is_available()
device = "cuda" if torch.cuda.is_available() else "mps" if mps else "cpu"
model = fill(DGCNN(Namespace(k=3, emb_dims=16, dropout=0.0), output_channels=5)).to(device).eval()
logits = model(numbers("points", 3, 3, 10).to(device))
loss = cal_loss(logits, torch.tensor([4, 0, 2]).to(device))
loss.backward()
show("logits", logits)
show("loss", loss)
show("grad first layer", model.conv1[0].weight.grad)
