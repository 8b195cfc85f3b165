"""One step of the trainer with the gradient penalty, with fixed numbers in place of noise."""

import contextlib
import io
import sys
from unittest import mock

from probing import fill, numbers, show, stub

stub("torchvision", "torchvision.utils")
from parameter import get_parameters  # noqa: E402
from trainer import Trainer  # noqa: E402


def noise(*shape, device=None):
    return numbers("noise", *shape).abs().to(device or "cpu")


sys.argv[1:] = ["--batch_size", "2", "--total_step", "1", "--log_step", "1", "--z_dim", "4",
                "--imsize", "64", "--model_save_step", "9", "--g_lr", "1e-6",
                "--d_lr", "1e-6"]  # fmt: skip
log = io.StringIO()  # It holds the networks' descriptions and a timing.
with contextlib.redirect_stdout(log):
    trainer = Trainer([(numbers("images", 2, 3, 64, 64), None)], get_parameters())
    fill(trainer.G, scale=0.2)
    fill(trainer.D, scale=0.2)
    with mock.patch("torch.randn", noise), mock.patch("torch.rand", noise):
        trainer.train()
print(log.getvalue().rsplit("], ", 1)[1].strip())
show("grad generator", trainer.G.last[0].weight.grad)
show("grad discriminator", trainer.D.last[0].weight.grad)
