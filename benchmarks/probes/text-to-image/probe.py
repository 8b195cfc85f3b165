"""The trainer's first step of the conditional GAN, with fixed weights, statistics and noise."""

from unittest import mock

import torch
from probing import fill, numbers, show, stub
from torch import nn

stub("yaml", "txt2image_dataset", "visualize", "PIL")
import trainer  # noqa: E402

sample = {
    "right_images": numbers("right", 2, 3, 64, 64),
    "wrong_images": numbers("wrong", 2, 3, 64, 64),
    "right_embed": numbers("text", 2, 1024),
}
trainer.DataLoader = lambda *_, **__: [sample]
trainer.Utils.weights_init = lambda module: (
    isinstance(module, nn.DataParallel) and fill(module, 0.1).eval()
)
trainer.Utils.save_checkpoint = trainer.Logger = mock.Mock()
torch.randn = lambda *shape, **where: numbers("noise", *shape).to(where.get("device", "cpu"))
run = trainer.Trainer("gan", "birds", 0, 1e-6, 5, "", "", 50, 100, None, None, 2, 0, 1)
run.train(cls=True)
for net in run.generator, run.discriminator:
    show("last layer grad", list(net.parameters())[-1].grad)
