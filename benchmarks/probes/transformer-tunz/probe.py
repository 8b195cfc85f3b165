"""The smoothed loss and the accuracy on two padded sentence pairs."""

import torch
from model.transformer import Transformer
from probing import DEVICE, fill, step
from utils import utils

model = fill(Transformer(9, 9, 1, 16, 8, 0, src_pad_idx=0, trg_pad_idx=0), 0.4).to(DEVICE)
source, target = torch.tensor([[[4, 7, 5, 8], [6, 5, 0, 0]], [[3, 8, 2, 1], [7, 2, 1, 0]]]).to(
    DEVICE
)
scores = model(source, target).view(-1, 9)
step("loss", utils.get_loss(scores, target.view(-1), 9, 0.1, 0), model.t_vocab_embedding.weight)
print(utils.get_accuracy(scores, target.view(-1), 0))
