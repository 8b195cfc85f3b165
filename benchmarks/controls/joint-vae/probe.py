"""Two epochs of the repository's trainer with fixed noise, then a reconstruction."""

import torch
from probing import fill, numbers, show, stub
from torch.utils.data import DataLoader

stub("imageio", "torchvision", "torchvision.utils")
from jointvae.models import VAE  # noqa: E402
from jointvae.training import Trainer  # noqa: E402

model = fill(VAE((1, 32, 32), {"cont": 3, "disc": [4]}), 0.08)
torch.Tensor.normal_ = lambda tensor: tensor.copy_(numbers("normal", *tensor.shape))
torch.rand = lambda size, **where: numbers("uniform", *size).abs().to(**where)
images = numbers("images", 4, 1, 32, 32).abs()
loader = DataLoader([(image, 0) for image in images], batch_size=2)
capacity = [0.0, 5.0, 25, 30.0]
Trainer(model, torch.optim.SGD(model.parameters(), 0.1), capacity, capacity).train(loader, 2)
show("reconstruction", model.eval()(images)[0])
