"""The photometric losses of the optical flow and of depth with camera motion."""

import torch
from loss_functions import photometric_flow_loss, photometric_reconstruction_loss
from probing import DEVICE, fill, given, numbers, step

frames = [(numbers(f"frame {i}", 2, 3, 16, 16) / 2 + 0.6).to(DEVICE) for i in range(5)]
net = fill(torch.nn.Conv2d(3, 5, 3, padding=1)).to(DEVICE)
flows = [[net(frames[0])[:, :2]], [net(frames[0])[:, 2:4]]]
step("flow loss", photometric_flow_loss(frames[0], frames[1:3], flows, [None]), net.weight)
camera = torch.tensor([[[12.0, 0, 8], [0, 12, 8], [0, 0, 1]]] * 2)
cameras = camera.to(DEVICE), camera.inverse().to(DEVICE)
depth, pose = net(frames[0])[:, 4:].sigmoid() + 2, given("pose", 2, 4, 6)
loss = photometric_reconstruction_loss(frames[0], frames[1:], *cameras, [depth], [None], pose / 20)
step("depth loss", loss, pose)
