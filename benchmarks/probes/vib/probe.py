"""The solver's own test pass over fixed weights and fixed noise, with its report."""

from argparse import Namespace

import torch
from probing import fill, integers, numbers, stub

stub("torchvision", "torchvision.datasets", "tensorboardX", "datasets", "datasets.datasets")
import solver  # noqa: E402

solver.return_data = lambda _: {
    "test": [(numbers(name, 4, 784), integers(name, 10, 4)) for name in "ab"]
}
args = Namespace(
    cuda=False,
    epoch=1,
    batch_size=4,
    lr=1e-4,
    K=3,
    beta=1e-3,
    num_avg=2,
    ckpt_dir=".",
    env_name="",
    load_ckpt="",
    tensorboard=False,
)
trainer = solver.Solver(args)
fill(trainer.toynet_ema.model, 0.1)
torch.Tensor.normal_ = lambda tensor: tensor.copy_(numbers("noise", *tensor.shape))
trainer.test(save_ckpt=False)
