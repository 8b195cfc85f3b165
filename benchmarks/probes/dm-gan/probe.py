"""The word and sentence matching losses on three captions, two of them of one class."""

import sys
from argparse import Namespace

import numpy as np
import torch
from probing import DEVICE, given, show, step, stub

stub("miscc.config")
sys.path.insert(0, "code")
settings = sys.modules["miscc.config"].cfg
settings.CUDA, settings.TRAIN.SMOOTH = DEVICE == "cuda", Namespace(GAMMA1=4, GAMMA2=5, GAMMA3=10)
from miscc.losses import sent_loss, words_loss  # noqa: E402

labels, classes = torch.arange(3).to(DEVICE), np.array([7, 2, 7])
regions, words = given("regions", 3, 4, 2, 2), given("words", 3, 4, 5)
*losses, maps = words_loss(regions, words, labels, torch.tensor([5, 4, 2]).to(DEVICE), classes, 3)
show("attention", maps[1])
step("words", torch.stack(losses), words)
step(
    "sentences",
    torch.stack(sent_loss(given("images", 3, 4), words.mean(2), labels, classes, 3)),
    words,
)
