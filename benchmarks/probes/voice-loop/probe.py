"""The shifting-buffer speech model and its masked loss."""

from argparse import Namespace

import torch
from model import Loop, MaskedMSE
from probing import DEVICE, fill, integers, numbers, step

options = Namespace(hidden_size=4, vocabulary_size=6, nspk=2, K=2, output_size=3, mem_size=5)
options.batch_size, options.attention_alignment, options.noise = 2, 0.5, 0
net, frames = fill(Loop(options), 0.45).to(DEVICE), numbers("frames", 3, 2, 3).to(DEVICE)
spoken, _ = net([integers("phones", 6, 4, 2), integers("speakers", 2, 2)], frames)
step(
    "loss", MaskedMSE()(spoken, frames, torch.tensor([3, 2]).to(DEVICE)), net.decoder.output.weight
)
