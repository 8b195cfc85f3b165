"""Three fine-tuning steps of the double-headed transformer with its own Adam."""

import torch
from loss import MultipleChoiceLossCompute
from model_pytorch import DEFAULT_CONFIG, DoubleHeadModel
from opt import OpenAIAdam
from probing import DEVICE, fill, integers
from torch import nn

DEFAULT_CONFIG.update(
    n_embd=8, n_head=2, n_layer=1, embd_pdrop=0, attn_pdrop=0, resid_pdrop=0, clf_pdrop=0
)
model = fill(DoubleHeadModel(DEFAULT_CONFIG, 9, "multiple_choice", 15, 5)).to(DEVICE)
words = integers("words", 9, 3, 2, 5)
words[:, :, -1] = 9
inputs = torch.stack([words, torch.arange(10, 15).to(DEVICE).expand_as(words)], 3)
optimizer = OpenAIAdam(model.parameters(), 0.01, "warmup_linear", 0.2, 10, l2=0.01, max_grad_norm=1)
criterion = nn.CrossEntropyLoss(reduction="none")
compute = MultipleChoiceLossCompute(criterion, criterion, 0.5, optimizer)
for _ in range(3):
    next_words, choices = model(inputs)
    print(
        compute(
            inputs, integers("answers", 2, 3), torch.ones_like(words).float(), choices, next_words
        )
    )
