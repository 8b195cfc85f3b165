"""Two epochs of the model's own fit() with fixed noise; cluster matching is left out."""

import torch
from probing import fill, numbers, stub
from torch.utils.data import DataLoader, TensorDataset

stub("torchvision", "torchvision.utils", "sklearn", "sklearn.mixture")
from udlp.clustering import vade  # noqa: E402

vade.cluster_acc = lambda found, _: [found.mean()]
model = fill(vade.VaDE(6, 2, 3, True, [5], [5]), 0.9)
model.theta_p.data.fill_(1 / 3)
model.lambda_p.data.fill_(1)
torch.Tensor.normal_ = lambda tensor: tensor.copy_(numbers("noise", *tensor.shape))
loader = DataLoader(TensorDataset(numbers("images", 8, 6).abs(), torch.arange(8) % 3), 4)
model.fit(loader, loader, lr=0.01, num_epochs=2, anneal=True)
