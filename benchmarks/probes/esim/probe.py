"""Enhanced sequential inference on a padded batch."""

import torch
from esim.model import ESIM
from probing import DEVICE, fill, step

net = fill(ESIM(9, 4, 3, dropout=0.0, device=DEVICE), 1.0).to(DEVICE)
first, second = torch.tensor([[3, 4, 0], [5, 6, 7]]), torch.tensor([[2, 8, 1], [4, 0, 0]])
batch = first, torch.tensor([2, 3]), second, torch.tensor([3, 1])
step("logits", net(*[part.to(DEVICE) for part in batch])[0], net._word_embedding.weight)
