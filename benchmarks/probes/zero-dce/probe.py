"""The curve network on a dark image, with the four losses that train it."""

import sys

from probing import DEVICE, fill, numbers, show, step, stub

stub("torchvision", "torchvision.models", "torchvision.models.vgg")
sys.path.insert(0, "Zero-DCE_code")
import Myloss  # noqa: E402
from model import enhance_net_nopool  # noqa: E402

model = fill(enhance_net_nopool(), 0.1).to(DEVICE)
images = numbers("images", 2, 3, 16, 16).abs().to(DEVICE) * 0.4
_, enhanced, curves = model(images)
losses = (
    Myloss.L_TV()(curves),
    Myloss.L_spa()(enhanced, images),
    Myloss.L_color()(enhanced),
    Myloss.L_exp(8, 0.6)(enhanced),
)
for loss in losses:
    show("loss", loss)
step("total", sum(loss.mean() for loss in losses), model.e_conv1.weight)
