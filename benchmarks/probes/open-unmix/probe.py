"""Separate a stereo mixture and take the gradient of the spectrogram loss, as train.py does."""

import torch
from model import OpenUnmix
from probing import fill, numbers, show
from torch.nn import functional

unmix = fill(OpenUnmix(n_fft=16, n_hop=4, hidden_size=6, nb_layers=1, max_bin=7), scale=0.8)
unmix.stft.window.data.copy_(torch.hann_window(16))
estimate = unmix(numbers("mixture", 2, 2, 48))
target = unmix.transform(numbers("vocals", 2, 2, 48))
loss = functional.mse_loss(estimate, target)
loss.backward()
show("target", target)
show("estimate", estimate)
show("loss", loss)
show("grad first layer", unmix.fc1.weight.grad)
show("grad input scale", unmix.input_scale.grad)
