"""Two adversarial training steps of the perturbation generator against the MNIST target network."""

from probing import DEVICE, fill, numbers, stub
from torch import nn

stub("torchvision")
from advGAN import AdvGAN_Attack  # noqa: E402
from models import MNIST_target_net  # noqa: E402

target = fill(MNIST_target_net(), 0.1).to(DEVICE).eval()
nn.functional.dropout = lambda values, *_, **__: values
attack = AdvGAN_Attack(DEVICE, target, 10, 1, 0, 1)
fill(attack.netG, 0.1)
fill(attack.netDisc)
images = numbers("images", 4, 1, 28, 28).abs().to(DEVICE)
for _ in range(2):
    print(*attack.train_batch(images, target(images).argmax(1)))
