"""Stylise a batch and take the Gram loss, with the colour handling of the training script."""

import sys

import torch
from probing import fill, numbers, show, stub
from torch.nn import functional

sys.path.insert(0, "experiments")
stub("PIL", "torchfile")
import utils  # noqa: E402
from net import Net  # noqa: E402

device = "cuda" if torch.cuda.is_available() else "cpu"
model = fill(Net(ngf=4, n_blocks=1), scale=0.1).to(device)
style, content = (
    utils.preprocess_batch(255 * numbers(name, 1, 3, 16, 16).abs()).to(device)
    for name in ("style", "content")
)
model.setTarget(style)
stylised = model(content)
grams = [
    utils.gram_matrix(utils.subtract_imagenet_mean_batch(batch).contiguous())
    for batch in (stylised, style)
]
loss = functional.mse_loss(*grams)
loss.backward()
show("stylised", stylised)
show("loss", loss)
show("grad inspiration", model.ins.weight.grad)
