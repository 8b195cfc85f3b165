"""The repository's train() and evaluate() on a VAE with orthogonal Sylvester flows."""

from argparse import Namespace

import torch
from probing import fill, numbers, stub
from torch.utils.data import DataLoader, TensorDataset

stub("utils.visual_evaluation")
from models.VAE import OrthogonalSylvesterVAE  # noqa: E402
from optimization.training import evaluate, train  # noqa: E402

device = "cuda" if torch.cuda.is_available() else "cpu"
args = Namespace(z_size=4, input_size=[1, 28, 28], input_type="binary", cuda=device == "cuda",
                 num_flows=2, num_ortho_vecs=2, warmup=1, max_beta=1.0, log_interval=1,
                 dynamic_binarization=False)  # fmt: skip
model = fill(OrthogonalSylvesterVAE(args), scale=0.08).to(device)
model.reparameterize = lambda mean, variance: mean + variance.sqrt() * 0.5  # No sampling.
digits = (numbers("digits", 2, 784) > 0.5).float()
loader = DataLoader(TensorDataset(digits, torch.zeros(2)), batch_size=2)

train(1, loader, model, torch.optim.SGD(model.parameters(), lr=1e-3), args)
evaluate(loader, model, args)
