"""The loss at a point, and a Hessian-vector product there."""

import evaluation
import hess_vec_prod
import torch
from probing import fill, numbers, show
from torch import nn
from torch.utils.data import DataLoader, TensorDataset

net = fill(nn.Sequential(nn.Linear(4, 5), nn.Tanh(), nn.Linear(5, 3)), scale=1.0)
loader = DataLoader(TensorDataset(numbers("inputs", 6, 4), torch.arange(6) % 3), 3)
criterion = nn.CrossEntropyLoss()
show("loss and accuracy", torch.tensor(evaluation.eval_loss(net, criterion, loader)))
weights = [net[0].weight, net[2].weight]
direction = [numbers("direction", *weight.shape) for weight in weights]
hess_vec_prod.eval_hess_vec_prod(direction, weights, net, criterion, loader)
show("product", torch.from_numpy(hess_vec_prod.gradtensor_to_npvec(net)))
