"""The script's own evaluation of a text VAE, with three refinement steps and fixed noise."""

from argparse import Namespace

import torch
from probing import DEVICE, fill, integers, numbers, stub
from torch import nn

stub("h5py")
import train_text  # noqa: E402
import utils  # noqa: E402
from models_text import RNNVAE  # noqa: E402
from optim_n2n import OptimN2N  # noqa: E402


def bound(posterior, sentences, model, noise):
    scores = model._dec_forward(sentences, model._reparameterize(*posterior, noise))
    return nn.functional.nll_loss(scores.transpose(1, 2), sentences[:, 1:]) + utils.kl_loss_diag(
        *posterior
    )


model = fill(RNNVAE(9, 4, 5, 1, 4, 5, 1, 0, 3), 0.8).to(DEVICE)
torch.Tensor.normal_ = lambda tensor, *_: tensor.copy_(numbers("noise", *tensor.shape))
train_text.args = Namespace(gpu=0, model="savae", latent_dim=3)
refiner = OptimN2N(bound, model, list(model.dec.parameters()), lr=[1, 1], iters=3, max_grad_norm=5)
print(train_text.eval([(integers("words", 9, 2, 5).cpu(), 4, 2)], model, refiner))
