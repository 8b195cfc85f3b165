"""Rectify a line of text and read it with attention."""

import numpy as np
import torch
from models.asrn_res import Attention
from models.morn import MORN
from probing import DEVICE, fill, given, integers, step

cuda = DEVICE == "cuda"
kind = "torch.cuda.FloatTensor" if cuda else "torch.FloatTensor"
net, images = fill(MORN(1, 16, 24, kind, 2, cuda), 0.1).to(DEVICE), given("images", 2, 1, 20, 30)
step("rectified", net(images, test=True), images)
reader, features = fill(Attention(3, 4, 5, 2, cuda), 1.0).to(DEVICE), given("features", 6, 2, 3)
np.random.seed(0)
for test in False, True:
    scores = reader(features, torch.tensor([3, 2]).int(), integers("text", 5, 5), test)
    step("scores", scores, features)
