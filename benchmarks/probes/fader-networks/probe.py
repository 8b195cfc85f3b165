"""The autoencoder's reconstruction and adversarial losses, then a swap of one attribute."""

from argparse import Namespace

import torch
from probing import DEVICE, fill, numbers, show, step
from src.model import AutoEncoder, LatentDiscriminator, flip_attributes, get_attr_loss

params = Namespace(
    img_sz=16,
    img_fm=3,
    instance_norm=False,
    init_fm=4,
    max_fm=8,
    n_layers=2,
    n_skip=0,
    deconv_method="convtranspose",
    dec_dropout=0,
    attr=[("Smiling", 2)],
    n_attr=2,
    hid_dim=5,
    lat_dis_dropout=0,
)
coder, critic = (fill(kind(params), 0.5).to(DEVICE) for kind in (AutoEncoder, LatentDiscriminator))
images, attributes = (
    numbers("images", 4, 3, 16, 16).to(DEVICE),
    torch.eye(2).repeat(2, 1).to(DEVICE),
)
codes, outputs = coder(images, attributes)
loss = (outputs[-1] - images).pow(2).mean() + get_attr_loss(
    critic(codes[-1]), attributes, True, params
)
step("loss", loss, coder.enc_layers[0][0].weight)
show("swapped", coder(images, flip_attributes(attributes, params, 0, 1))[1][-1])
