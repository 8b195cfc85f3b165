"""A partial convolution over an image with a hole, under the inpainting losses."""

import torch
from probing import fill, numbers, show, stub
from torch.nn import functional

stub("torchvision")
from loss import InpaintingLoss  # noqa: E402
from net import PartialConv  # noqa: E402

layer = PartialConv(3, 3, 3, padding=1)
fill(layer.input_conv, scale=1.0)
image, known = numbers("image", 2, 3, 8, 8), torch.ones(2, 3, 8, 8)
known[:, :, 2:7, 1:6] = 0
painted, reached = layer(image, known)
criterion = InpaintingLoss(
    lambda images: [functional.avg_pool2d(images, size) for size in (1, 2, 4)]
)
losses = torch.stack(list(criterion(image, known, painted, image).values()))
losses.sum().backward()
show("painted", painted)
show("reached", reached)
show("losses", losses)
show("grad", layer.input_conv.weight.grad)
