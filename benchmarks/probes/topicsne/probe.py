"""Fit a variational t-SNE map of five points with the repository's wrapper and fixed noise."""

import random

import numpy as np
import torch
from probing import fill, numbers, show
from vtsne import VTSNE
from wrapper import Wrapper

random.seed(0)
model = fill(VTSNE(5, 2, 2), 1.0)
torch.Tensor.normal_ = lambda tensor: tensor.copy_(numbers("noise", *tensor.shape))
pairs = np.nonzero(1 - np.eye(5))
Wrapper(model, epochs=3, batchsize=19).fit(numbers("affinities", 20).softmax(0).numpy(), *pairs)
show("map", model.logits.weight)
