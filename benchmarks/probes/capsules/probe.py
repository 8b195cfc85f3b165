"""A capsule network's routing, reconstruction and margin loss."""

import capsule_network
import torch
from capsule_network import CapsuleLoss, CapsuleNet
from probing import DEVICE, fill, given, step

capsule_network.Variable = torch.autograd.Variable  # The script imports it only when run.

net, images = fill(CapsuleNet(), 0.05).to(DEVICE), given("digits", 2, 1, 28, 28)
classes, pictures = net(images)
loss = CapsuleLoss()(images, torch.eye(10)[:2].to(DEVICE), classes, pictures)
step("loss", loss, net.conv1.bias)
