"""Translate between two domains through the shared latent space, and score the result."""

import torch
from networks import MsImageDis, VAEGen
from probing import fill, numbers, show

mps = hasattr(torch.backends, "mps") and torch.backends.mps.is_available()
device = "cuda" if torch.cuda.is_available() else "mps" if mps else "cpu"
shape = {"dim": 2, "n_downsample": 1, "n_res": 1, "activ": "relu", "pad_type": "reflect"}
source, target = fill(VAEGen(3, shape)).to(device), fill(VAEGen(3, shape), scale=0.5).to(device)
critic = MsImageDis(3, dict(shape, n_layer=2, gan_type="nsgan", norm="none", num_scales=2))
critic = fill(critic).to(device)
images = numbers("images", 2, 3, 16, 16).to(device)
hidden, noise = source.encode(images)
translated = target.decode(hidden + 0 * noise)  # The noise differs between releases.
loss = critic.calc_gen_loss(translated)
loss.backward()
show("translated", translated)
show("generator loss", loss)
show("critic loss", critic.calc_dis_loss(translated.detach(), images))
show("grad", next(source.parameters()).grad)
