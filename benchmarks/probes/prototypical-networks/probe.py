"""The loss and gradients of one three-way, two-shot episode."""

import torch
from probing import fill, numbers, show
from protonets.models.few_shot import load_protonet_conv

device = "cuda" if torch.cuda.is_available() else "cpu"
model = fill(load_protonet_conv(x_dim=[1, 16, 16], hid_dim=4, z_dim=6), scale=1.0).to(device)
episode = {part: numbers(part, 3, 2, 1, 16, 16).to(device) for part in ("xs", "xq")}

loss, report = model.loss(episode)
loss.backward()
print(f"loss {report['loss']:.5f} accuracy {report['acc']:.5f}")
for block in model.encoder[:4]:
    show("grad", block[0].weight.grad)
