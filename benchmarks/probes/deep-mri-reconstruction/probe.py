"""The cascade and the recurrent network reconstruct undersampled images, consistent in k-space."""

from cascadenet_pytorch.model_pytorch import CRNN_MRI, DnCn
from probing import DEVICE, fill, given, numbers, step

for model, shape in (DnCn(nc=2, nd=3, nf=4), (6, 5)), (CRNN_MRI(nf=4, nc=2), (6, 5, 3)):
    images, measured = given("images", 1, 2, *shape), numbers("k-space", 1, 2, *shape).to(DEVICE)
    mask = (numbers("mask", 1, 1, *shape) > 0).float().expand(1, 2, *shape).to(DEVICE)
    step(type(model).__name__, fill(model).to(DEVICE)(images, measured * mask, mask), images)
