"""Generate videos from fixed noise and score them with the patch discriminator."""

import sys

import numpy as np
import torch
from probing import fill, numbers, show
from torch import nn

sys.path.insert(0, "src")
import models

np.random.seed(0)
generator = fill(models.VideoGenerator(3, 4, 2, 3, 13, ngf=2))
generator.get_gru_initial_state = lambda count: numbers("state", count, 3)
generator.get_iteration_noise = lambda count: numbers("noise", count, 3)
critic = fill(models.PatchVideoDiscriminator(3, ndf=2))
videos, categories = generator.sample_videos(2)
scores, _ = critic(videos)
nn.BCEWithLogitsLoss()(scores, torch.ones_like(scores)).backward()
print("categories", categories.tolist())
show("videos", videos)
show("scores", scores)
show("grad critic", critic.main[-1].weight.grad)
