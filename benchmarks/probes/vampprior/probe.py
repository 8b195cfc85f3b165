"""Two epochs of a VAE with the VampPrior and fixed noise, then its lower bound."""

import sys
from types import SimpleNamespace

import torch
from probing import fill, numbers, show, stub
from scipy.special import logsumexp

stub("matplotlib", "matplotlib.pyplot", "matplotlib.gridspec", "scipy.misc")
sys.modules["scipy.misc"].logsumexp = logsumexp  # SciPy moved it.
from models.VAE import VAE  # noqa: E402
from utils.training import train_vae  # noqa: E402


class Repeatable(VAE):
    def reparameterize(self, mu, logvar):
        return mu + numbers("noise", *mu.shape) * (logvar / 2).exp()


args = SimpleNamespace(input_size=[1, 3, 3], z1_size=2, input_type="binary", prior="vampprior")
vars(args).update(number_components=4, use_training_data_init=False, cuda=False, warmup=4)
vars(args).update(pseudoinputs_mean=0.1, pseudoinputs_std=0.01, dynamic_binarization=False)
model = fill(Repeatable(args), 0.1)
digits = (numbers("digits", 8, 9) > 0).float()
batches = [(batch, torch.zeros(4)) for batch in digits.split(4)]
optimizer = torch.optim.SGD(model.parameters(), lr=0.05)
for epoch in 1, 2:
    print(*(f"{value:.5f}" for value in train_vae(epoch, args, batches, model, optimizer)[1:]))
print(f"bound {model.calculate_lower_bound(digits, MB=4):.5f}")
show("pseudo-inputs", model.means.linear.weight)
