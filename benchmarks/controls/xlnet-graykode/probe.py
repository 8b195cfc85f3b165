"""Permute a sentence with a fixed order and take the language model's loss, twice with memory."""

import data_utils
import torch
from probing import fill, show, step
from torch import nn
from xlnet import XLNet

torch.randperm = lambda count, **_: torch.arange(count).flip(0)
feature = {
    "input": [5, 6, 7, 8, 9, 2, 4, 1],
    "target": [6, 7, 8, 9, 2, 4, 1, 1],
    "is_masked": [0, 1, 0, 1, 1, 0, 0, 0],
    "seg_id": [0, 0, 0, 0, 0, 0, 1, 2],
}
made = data_utils.make_permute(feature, reuse_len=4, seq_len=8, perm_size=4, num_predict=4)
made = {name: values.unsqueeze(-1) for name, values in made.items()}
show("permutation", made["perm_mask"])
model, memory = fill(XLNet(10, 2, 2, 3, 6, 6, 0, 0, "bi", False, -1, False, 4, 4), 0.8), None
for _ in range(2):
    logits, memory = model(
        made["input_k"],
        made["seg_id"],
        None,
        memory,
        made["perm_mask"],
        made["target_mapping"],
        made["input_q"],
    )
    step(
        "loss",
        nn.functional.cross_entropy(logits[:, 0], made["target"][:, 0]),
        model.embedding.weight,
    )
