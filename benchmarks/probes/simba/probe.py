"""A batched attack in the frequency domain on a linear classifier."""

from probing import DEVICE, fill, numbers, show, stub
from torch import nn

stub("torchvision", "torchvision.transforms")
from simba import SimBA  # noqa: E402

model = fill(nn.Sequential(nn.Conv2d(3, 4, 4), nn.Flatten()), 0.2).to(DEVICE)
attack, images = SimBA(model, "cifar", 4), numbers("images", 3, 3, 4, 4).abs()
results = attack.simba_batch(
    images, attack.get_preds(images), 8, 4, 1, 0.2, order="diag", log_every=4
)
for name, result in zip(["images", "probabilities", "successes", "queries", "l2"], results):
    show(name, result)
