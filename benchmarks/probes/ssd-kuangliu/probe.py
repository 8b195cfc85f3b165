"""The multibox loss with hard negative mining on made-up predictions."""

import torch
from multibox_loss import MultiBoxLoss
from probing import given, numbers, step

offsets, logits = given("offsets", 2, 12, 4), given("logits", 2, 12, 21)
labels = torch.zeros(2, 12).long()
labels[0, 3], labels[0, 7], labels[1, 2] = 5, 12, 20
step("loss", MultiBoxLoss()(offsets, numbers("boxes", 2, 12, 4), logits, labels), logits)
