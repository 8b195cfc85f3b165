"""Infer the edges of a three-particle system and score them, forward and backward."""

import numpy as np
import torch
import utils
from modules import MLPEncoder
from probing import fill, numbers, show

receivers, senders = (
    torch.FloatTensor(utils.encode_onehot(ends)) for ends in np.where(1 - np.eye(3))
)
encoder = fill(MLPEncoder(8, 5, 2), scale=0.8)
logits = encoder(numbers("trajectories", 4, 3, 2, 4), receivers, senders)
probabilities = utils.my_softmax(logits, -1)
utils.kl_categorical_uniform(probabilities, 3, 2).backward()
show("probabilities", probabilities)
show("grad", encoder.fc_out.weight.grad)
print(f"{utils.edge_accuracy(logits, numbers('edges', 4, 6) > 0):.4f}")
