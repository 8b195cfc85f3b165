"""A training step of WaveGlow, then synthesis without noise."""

import torch
from glow import WaveGlow, WaveGlowLoss
from probing import fill, numbers, show

device = "cuda" if torch.cuda.is_available() else "cpu"
model = fill(WaveGlow(2, 3, 6, 2, 2, {"n_layers": 2, "n_channels": 4, "kernel_size": 3}))
for layer in model.convinv:
    layer.conv.weight.data += torch.eye(len(layer.conv.weight))[:, :, None]
model.to(device)
mel = numbers("mel", 1, 2, 3).to(device)
loss = WaveGlowLoss()(model((mel, numbers("audio", 1, 60).to(device))))
loss.backward()
show("loss", loss)
show("grad", model.upsample.weight.grad)
with torch.no_grad():
    show("audio", model.infer(mel, sigma=0))
