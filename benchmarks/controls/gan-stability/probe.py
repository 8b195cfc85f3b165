"""Two rounds of training with the gradient penalty on real images."""

import torch
from gan_training.models.resnet import Discriminator, Generator
from gan_training.train import Trainer
from probing import fill, numbers

nets = [fill(kind(4, 2, 8, embed_size=3, nfilter=4), 0.2) for kind in (Generator, Discriminator)]
trainer = Trainer(
    *nets, *(torch.optim.SGD(net.parameters(), 0.01) for net in nets), "standard", "real", 10.0
)
labels = torch.tensor([0, 1, 1])
for name in "ab":
    print(trainer.discriminator_trainstep(numbers(name, 3, 3, 8, 8), labels, numbers(name, 3, 4)))
    print(trainer.generator_trainstep(labels, numbers(name + "z", 3, 4)))
