"""Emoji probabilities and attention for three sentences given as an array."""

import numpy as np
import torch
from probing import fill, show, step
from torch import nn
from torchmoji.model_def import TorchMoji

nn.init.orthogonal = nn.init.orthogonal_ = lambda weight: weight
model = fill(TorchMoji(nb_classes=5, nb_tokens=12, return_attention=True), 0.08)
chances, attention = model(np.array([[3, 7, 0, 0], [5, 2, 9, 11], [4, 8, 6, 0]]))
show("chances", torch.from_numpy(chances))
step("attention", attention, model.attention_layer.attention_vector)
