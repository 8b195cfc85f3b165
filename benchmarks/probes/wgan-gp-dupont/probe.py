"""Three critic steps and a generator step through the trainer, with fixed noise."""

import torch
from probing import DEVICE, fill, numbers, show, stub

stub("imageio", "torchvision", "torchvision.utils")
from models import Discriminator, Generator  # noqa: E402
from training import Trainer  # noqa: E402

nets = fill(Generator((16, 16, 1), 3, 2), 0.5), fill(Discriminator((16, 16, 1), 2), 0.5)
optimizers = [torch.optim.SGD(net.parameters(), 0.01) for net in nets]
torch.randn = lambda shape, **where: numbers("noise", *shape).to(where.get("device", "cpu"))
torch.rand = lambda *shape, **where: numbers("mix", *shape).abs().to(where.get("device", "cpu"))
trainer = Trainer(
    nets[0], nets[1], *optimizers, critic_iterations=2, print_every=1, use_cuda=DEVICE == "cuda"
)
trainer.train([(numbers(name, 4, 1, 16, 16), None) for name in "abc"], 1, False)
show("samples", torch.from_numpy(trainer.sample(2)))
