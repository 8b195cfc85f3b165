"""Translate an image into another style, and score it with the non-saturating GAN losses."""

from networks import AdaINGen, MsImageDis
from probing import DEVICE, fill, numbers, show, step

shared = {"dim": 4, "activ": "lrelu", "pad_type": "reflect"}
gen = AdaINGen(3, {"mlp_dim": 8, "style_dim": 3, "n_downsample": 2, "n_res": 1, **shared})
dis = MsImageDis(3, {"norm": "none", "n_layer": 2, "gan_type": "nsgan", "num_scales": 2, **shared})
gen, dis = fill(gen).to(DEVICE), fill(dis).to(DEVICE)
source, real = numbers("source", 2, 3, 32, 32).to(DEVICE), numbers("real", 2, 3, 32, 32).to(DEVICE)
fake = gen.decode(gen.encode(source)[0], gen.encode(real)[1])
show("translated", fake)
step("critic loss", dis.calc_dis_loss(fake.detach(), real), next(dis.parameters()))
step("generator loss", dis.calc_gen_loss(fake), next(gen.parameters()))
