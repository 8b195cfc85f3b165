"""The repository's own training and validation epochs on event streams, with fixed samples."""

from argparse import Namespace

import Main
import torch
from probing import DEVICE, fill, numbers
from transformer.Models import Transformer
from Utils import LabelSmoothingLoss

model = fill(Transformer(3, 6, 4, 5, 1, 2, 3, 3, 0), 0.8).to(DEVICE)
torch.rand = lambda shape, device: numbers("samples", *shape).abs().to(device)
kinds = torch.tensor([[1, 3, 2, 2], [2, 1, 3, 0]])
gaps = numbers("gaps", 2, 4).abs()
batches = [(gaps.cumsum(1) * (kinds > 0).float(), gaps, kinds)] * 2
criterion, options = LabelSmoothingLoss(0.1, 3, -1), Namespace(device=DEVICE)
print(
    *Main.train_epoch(model, batches, torch.optim.SGD(model.parameters(), 0.02), criterion, options)
)
print(*Main.eval_epoch(model, batches, criterion, options))
