"""A generator and discriminator step on a label map with instance edges, with gpu_ids empty."""

import contextlib
import io
import sys

from probing import fill, numbers, show, stub

stub("torchvision", "PIL")
from models.models import create_model  # noqa: E402
from options.train_options import TrainOptions  # noqa: E402

sys.argv[1:] = ["--gpu_ids=-1", "--label_nc=3", "--ngf=2", "--ndf=2", "--no_vgg_loss"]
sys.argv += ["--n_downsample_global=1", "--n_blocks_global=1", "--n_layers_D=1"]
with contextlib.redirect_stdout(io.StringIO()):
    model = fill(create_model(TrainOptions().parse(save=False)))
labels = (numbers("labels", 1, 1, 16, 16) * 1.4 + 1.5).floor()
losses, image = model(labels, labels.int(), numbers("photo", 1, 3, 16, 16), labels, infer=True)
sum(losses).backward()
show("image", image)
show("losses", sum(losses))
show("grad", model.netG.model[1].weight.grad)
