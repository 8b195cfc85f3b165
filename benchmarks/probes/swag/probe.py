"""Collect three snapshots, load their mean, refresh batch norm and evaluate."""

import torch
from probing import fill, numbers, show, stub
from torch import nn

stub("gpytorch", "gpytorch.lazy", "gpytorch.distributions", "swag.models", "swag.data")
from swag import losses, utils  # noqa: E402
from swag.posteriors import SWAG  # noqa: E402

device = "cuda" if torch.cuda.is_available() else "cpu"


def network():
    return nn.Sequential(nn.Linear(4, 5, bias=False), nn.BatchNorm1d(5), nn.Tanh(), nn.Linear(5, 3))


class Loader(list):
    dataset = range(12)


loader = Loader((numbers(name, 6, 4), torch.tensor([0, 2, 1, 1, 0, 2])) for name in "ab")
model = fill(network(), scale=1.0).to(device)
optimizer = torch.optim.SGD(model.parameters(), lr=0.3)
posterior = SWAG(network, no_cov_mat=False, max_num_models=2).to(device)
for _ in range(3):
    result = utils.train_epoch(loader, model, losses.cross_entropy, optimizer, cuda=device != "cpu")
    print(f"training loss {result['loss']:.5g}")
    posterior.collect_model(model)

posterior.sample(0.0)
utils.bn_update(loader, posterior)
show("mean weights", posterior.base[0].weight)
show("deviations", posterior.base[0].weight_cov_mat_sqrt)
show("logits", posterior.eval()(loader[0][0].to(device)))
