"""Grow both networks from 4 to 8 pixels, run them while fading in, and again once flushed."""

from types import SimpleNamespace

from probing import DEVICE, fill, given, step, stub

stub("torchvision", "torchvision.datasets", "torchvision.transforms", "PIL")
from network import Discriminator, Generator  # noqa: E402

config = SimpleNamespace(flag_bn=False, flag_pixelwise=True, flag_wn=True, flag_leaky=True, nc=3)
vars(config).update(flag_tanh=False, flag_norm_latent=True, flag_sigmoid=False, nz=4, ngf=4, ndf=4)
networks = generator, critic = Generator(config), Discriminator(config)
for network in networks:
    network.grow_network(3)
    network.model.fadein_block.update_alpha(0.3)
    for layer in fill(network, 1.0).to(DEVICE).modules():
        if hasattr(layer, "scale"):
            layer.scale = 0.3  # It was measured on the random initial weights.
codes = given("codes", 3, 4)
step("fading", critic(generator(codes)), codes)
for network in networks:
    network.flush_network()
    print(network.module_names)
step("flushed", critic(generator(codes)), codes)
