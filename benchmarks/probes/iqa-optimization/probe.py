"""The feature similarity index, as a score and as a loss on a restored image."""

import torch
from probing import DEVICE, fill, numbers, show, step, stub

stub("torchvision")
from IQA_pytorch import FSIM  # noqa: E402

rows = torch.linspace(0, 9, 32)
pattern = (rows.sin()[:, None] * rows.cos()).sign() / 4 + 0.5
reference = (pattern + numbers("texture", 2, 3, 32, 32) / 20).to(DEVICE)
restorer = fill(torch.nn.Conv2d(3, 3, 3, padding=1), 0.1).to(DEVICE)
restored, metric = reference + restorer(reference), FSIM(channels=3)
show("score", metric(restored, reference, as_loss=False))
step("loss", metric(restored, reference), restorer.weight)
