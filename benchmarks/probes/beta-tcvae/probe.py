"""A training step on the total-correlation objective, then the decomposition of the ELBO."""

import contextlib
import io

import torch
from probing import fill, numbers, show, stub

stub("visdom", "lib.datasets", "plot_latent_vs_true")
from elbo_decomposition import elbo_decomposition  # noqa: E402
from vae_quant import VAE  # noqa: E402


def fixed_noise(size, device="cpu", **_):
    return numbers("noise", *size).to(device)


torch.randn = fixed_noise  # The latent codes are sampled.
if torch.cuda.is_available():
    device = "cuda"
elif hasattr(torch.backends, "mps") and torch.backends.mps.is_available():
    device = "mps"
else:
    device = "cpu"
vae = fill(VAE(z_dim=3, tcvae=True, mss=True), scale=0.03).to(device)
vae.beta = 6
images = (numbers("images", 6, 1, 64, 64) > 0.5).float()
objective, _ = vae.elbo(images.to(device), 100)
objective.mean().neg().backward()
show("negative objective", -objective)
show("grad encoder", vae.encoder.fc3.bias.grad)

with contextlib.redirect_stdout(io.StringIO()):
    terms = elbo_decomposition(vae.eval(), torch.utils.data.DataLoader(images, batch_size=3))
for name, term in zip(
    ["log likelihood", "dependence", "information", "dimension-wise KL", "KL"], terms
):
    print(f"{name} {float(term):.5g}")
