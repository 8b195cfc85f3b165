"""The segmentation loss, and the adversarial loss on entropy maps."""

import torch
from advent.model.discriminator import get_fc_discriminator
from advent.utils.func import bce_loss, loss_calc, prob_2_entropy
from probing import fill, numbers, show
from torch import nn

mps = hasattr(torch.backends, "mps") and torch.backends.mps.is_available()
device = "cuda" if torch.cuda.is_available() else "mps" if mps else "cpu"
segmenter = fill(nn.Conv2d(3, 4, 1), scale=2.0).to(device)
critic = fill(get_fc_discriminator(4, ndf=2), scale=0.2).to(device)
labels = (numbers("labels", 2, 32, 32).abs() * 4).long()
labels[:, :3] = 255
scores = segmenter(numbers("images", 2, 3, 32, 32).to(device))
supervised = loss_calc(scores, labels, device)
adversarial = bce_loss(critic(prob_2_entropy(scores.softmax(1))), 1)
(supervised + adversarial).backward()
show("supervised", supervised)
show("adversarial", adversarial)
show("grad segmenter", segmenter.weight.grad)
show("grad critic", critic[0].weight.grad)
