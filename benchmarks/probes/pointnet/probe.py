"""Part segmentation of point clouds with both learned transforms and their regulariser."""

import torch
from pointnet.model import PointNetDenseCls, feature_transform_regularizer
from probing import fill, numbers, show

mps = hasattr(torch.backends, "mps") and torch.backends.mps.is_available()
device = "cuda" if torch.cuda.is_available() else "mps" if mps else "cpu"
model = fill(PointNetDenseCls(k=4, feature_transform=True), scale=0.2).to(device).eval()
scores, transform, feature_transform = model(numbers("points", 2, 3, 12).to(device))
labels = (torch.arange(24) % 4).to(device)
penalty = feature_transform_regularizer(feature_transform)
loss = torch.nn.functional.nll_loss(scores.view(-1, 4), labels) + 0.001 * penalty
loss.backward()
show("transform", transform)
show("penalty", penalty)
show("loss", loss)
show("grad head", model.conv4.weight.grad)
show("grad feature transform", model.feat.fstn.fc3.bias.grad)
