"""Warm up for three epochs and then anneal, stepping at the top of each epoch."""

import torch
from warmup_scheduler import GradualWarmupScheduler

optimizer = torch.optim.SGD([torch.zeros(1, requires_grad=True)], lr=0.1)
decay = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, 9)
scheduler = GradualWarmupScheduler(optimizer, multiplier=4, total_epoch=3, after_scheduler=decay)
for epoch in range(9):
    scheduler.step(epoch)
    print(epoch, round(optimizer.param_groups[0]["lr"], 5))
