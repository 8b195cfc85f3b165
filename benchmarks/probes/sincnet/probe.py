"""The sinc filter bank on raw waveforms, with the gradients of its cut-off frequencies."""

import torch
from dnn_models import sinc_conv
from probing import numbers, show

device = "cuda" if torch.cuda.is_available() else "cpu"
layer = sinc_conv(6, 31, 16000).to(device)
bands = layer(numbers("waveforms", 2, 1, 80).to(device))
(bands * numbers("upstream", *bands.shape).to(device)).sum().backward()
show("bands", bands)
show("grad low cut-offs", layer.filt_b1.grad)
show("grad widths", layer.filt_band.grad)
