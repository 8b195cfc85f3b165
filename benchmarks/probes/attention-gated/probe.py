"""An attention U-Net on a small volume, with the soft Dice loss."""

from probing import DEVICE, fill, integers, numbers, show, step, stub

stub("torchvision", "sklearn", "sklearn.metrics")
from models.layers.loss import SoftDiceLoss  # noqa: E402
from models.networks import unet_CT_single_att_dsv_3D  # noqa: E402

model = unet_CT_single_att_dsv_3D(feature_scale=32, n_classes=3, in_channels=1)
scores = fill(model, 0.5).to(DEVICE)(numbers("volume", 2, 1, 32, 32, 16).to(DEVICE))
show("scores", scores)
step("dice", SoftDiceLoss(3)(scores, integers("labels", 3, 2, 1, 32, 32, 16)), model.final.weight)
