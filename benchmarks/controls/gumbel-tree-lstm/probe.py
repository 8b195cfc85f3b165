"""Compose sentences of different lengths along greedily chosen trees."""

import torch
from model.treelstm import BinaryTreeLSTM
from probing import DEVICE, fill, given, step

model = fill(BinaryTreeLSTM(4, 3, True, False, 1.0, False), 0.9).to(DEVICE).eval()
words = given("words", 3, 5, 4)
sentences, _, choices = model(words, torch.tensor([5, 3, 4]).to(DEVICE), return_select_masks=True)
print([choice[0].argmax().item() for choice in choices])
step("sentences", sentences, words)
