"""The von Mises-Fisher density and its divergence from the uniform distribution on the sphere."""

import torch
from hyperspherical_vae.distributions import HypersphericalUniform, VonMisesFisher
from probing import numbers, show
from torch.nn import functional

directions, concentrations = (
    numbers("directions", 3, 5).requires_grad_(),
    (3 + 2 * numbers("concentrations", 3, 1)).requires_grad_(),
)
posterior = VonMisesFisher(functional.normalize(directions), concentrations)
divergence = torch.distributions.kl.kl_divergence(posterior, HypersphericalUniform(4))
density = posterior.log_prob(functional.normalize(numbers("points", 3, 5)))
(divergence - density).sum().backward()
show("divergence", divergence)
show("density", density)
show("grad directions", directions.grad)
show("grad concentrations", concentrations.grad)
