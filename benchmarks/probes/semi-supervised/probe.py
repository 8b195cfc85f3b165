"""The deep generative model's bound, with and without labels."""

import sys

import torch
from probing import DEVICE, fill, numbers, step

sys.path.insert(0, "semi-supervised")
from inference import SVI
from models import DeepGenerativeModel

torch.randn = lambda *shape: numbers("noise", *torch.Size(*shape))
net = fill(DeepGenerativeModel([4, 3, 2, [5]])).to(DEVICE)
bound = SVI(net, lambda guess, truth: (guess - truth).pow(2).sum(-1))
pixels = numbers("pixels", 2, 4).abs().to(DEVICE)
step("labelled", bound(pixels, torch.eye(3)[:2].to(DEVICE)), net.decoder.reconstruction.weight)
step("unlabelled", bound(pixels), net.classifier.logits.weight)
