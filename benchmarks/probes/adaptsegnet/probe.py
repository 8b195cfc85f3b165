"""The training script's segmentation loss with ignored pixels, plus the adversarial term."""

import torch
from probing import fill, numbers, show, stub
from torch import nn
from torch.nn import functional

stub(
    "matplotlib",
    "matplotlib.pyplot",
    "scipy.misc",
    "dataset",
    "dataset.gta5_dataset",
    "dataset.cityscapes_dataset",
)
import train_gta2cityscapes_multi as script  # noqa: E402

if torch.cuda.is_available():
    device = "cuda"
elif hasattr(torch.backends, "mps") and torch.backends.mps.is_available():
    device = "mps"
else:
    device = "cpu"
segmenter = fill(nn.Conv2d(3, 4, 3, padding=1)).to(device)
critic = fill(script.FCDiscriminator(4, ndf=2)).to(device)
labels = (numbers("labels", 2, 32, 32).abs() * 4).floor()
labels[:, :5] = 255

scores = segmenter(numbers("images", 2, 3, 32, 32).to(device))
loss = script.loss_calc(scores, labels, script.args.gpu)
verdict = critic(scores.softmax(1))
(loss + functional.binary_cross_entropy_with_logits(verdict, torch.zeros_like(verdict))).backward()
show("segmentation loss", loss)
show("verdict", verdict)
show("grad segmenter", segmenter.weight.grad)
