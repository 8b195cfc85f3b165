"""The kernel discrepancy between the codes of real and of generated images."""

from base_module import Decoder, Encoder
from mmd import mix_rbf_mmd2
from probing import numbers, show, step

encoder, decoder = Encoder(16, 3, k=4, ndf=4), Decoder(16, 3, k=4, ngf=4)
for place, weight in enumerate([*encoder.parameters(), *decoder.parameters()]):
    weight.data.copy_(numbers(f"weight {place}", *weight.shape) * 0.4)
fake = decoder(numbers("noise", 5, 4, 1, 1))
codes = [encoder(images).view(5, -1) for images in (numbers("real", 5, 3, 16, 16), fake)]
show("fake", fake)
step("mmd", mix_rbf_mmd2(*codes, [1, 2, 4]), next(decoder.parameters()))
