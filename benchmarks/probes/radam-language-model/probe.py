"""RAdam trains the language model's adaptive softmax, which then scores held-out words."""

import sys

import torch
from probing import DEVICE, fill, integers, show, stub

sys.path.insert(0, "language-model")
stub("tqdm")
from model_word_ada.adaptive import AdaptiveSoftmax  # noqa: E402
from model_word_ada.dataset import EvalDataset  # noqa: E402
from radam import RAdam  # noqa: E402

embed, softmax = torch.nn.Embedding(12, 16), AdaptiveSoftmax(16, [4, 8, 12])
model = fill(torch.nn.ModuleList([embed, softmax]), 0.6).to(DEVICE)
optimizer, text = RAdam(model.parameters(), lr=0.2), integers("text", 12, 30)
for _ in range(8):
    optimizer.zero_grad()
    loss = softmax(embed(text[:-1]), text[1:])
    loss.backward()
    optimizer.step()
print(f"{loss.item():.5f}")
for words, following in EvalDataset(text.tolist()[:11], 4):
    show("likelihood", softmax.log_prob(embed(words[:, 0])).gather(1, following))
