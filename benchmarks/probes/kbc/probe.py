"""Two full-batch epochs of ComplEx with the N3 regularizer, then filtered ranks."""

from collections import defaultdict

import torch
from kbc.models import ComplEx
from kbc.optimizers import KBCOptimizer
from kbc.regularizers import N3
from probing import DEVICE, fill, integers, show

model = fill(ComplEx((7, 3, 7), 2), 1.0).to(DEVICE)
triples = torch.stack([integers(name, limit, 8) for name, limit in zip("abc", (7, 3, 7))], 1)
trainer = KBCOptimizer(model, N3(0.01), torch.optim.SGD(model.parameters(), 0.5), 8, verbose=False)
for _ in range(2):
    trainer.epoch(triples.cpu())
show("entities", model.embeddings[0].weight)
print(model.get_ranking(triples, defaultdict(list)).tolist())
