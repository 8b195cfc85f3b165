"""A generator step and a discriminator step of narrow networks, with a stand-in for VGG."""

import contextlib
import io
import sys
from argparse import Namespace

import torch
from probing import fill, numbers, show, stub
from torch import nn

stub("torchvision", "dill", "PIL", "data", "models.networks.sync_batchnorm")
vgg = nn.Sequential(nn.Conv2d(3, 4, 3), *[nn.Softsign() for _ in range(29)])
sys.modules["torchvision"].models.vgg19.return_value.features = vgg
from models.pix2pix_model import Pix2PixModel  # noqa: E402

device = "cuda" if torch.cuda.is_available() else "cpu"

options = Namespace(
    isTrain=True,
    gpu_ids=[0] if device == "cuda" else [],
    continue_train=False,
    use_vae=False,
    netG="spade",
    netD="multiscale",
    netD_subarch="n_layer",
    num_D=1,
    n_layers_D=3,
    ngf=2,
    ndf=2,
    norm_G="spadeinstance3x3",
    norm_D="spectralinstance",
    num_upsampling_layers="normal",
    crop_size=64,
    aspect_ratio=1.0,
    init_type="none",
    init_variance=0.02,
    label_nc=3,
    semantic_nc=4,
    output_nc=3,
    contain_dontcare_label=False,
    no_instance=False,
    gan_mode="hinge",
    no_vgg_loss=False,
    lambda_vgg=10.0,
    no_ganFeat_loss=False,
    lambda_feat=10.0,
    no_TTUR=False,
    lr=0.0002,
    beta1=0.0,
    beta2=0.9,
)
with contextlib.redirect_stdout(io.StringIO()):
    model = fill(Pix2PixModel(options), scale=0.1).to(device)
for name, vector in model.named_buffers():  # Spectral normalisation starts from random vectors.
    vector.copy_(numbers(name, *vector.shape))
labels = (numbers("labels", 1, 1, 64, 64).abs() * 3).long()
batch = {"label": labels, "instance": labels // 2, "image": numbers("image", 1, 3, 64, 64)}
optimizers = model.create_optimizers(options)

losses, image = model(batch, mode="generator")
sum(losses.values()).mean().backward()
show("image", image)
show("grad generator", model.netG.conv_img.weight.grad)
optimizers[0].step()
losses.update(model(batch, mode="discriminator"))
for name, loss in losses.items():
    show(name, loss)
