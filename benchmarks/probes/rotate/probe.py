"""RotatE's own training step, on negatives that its data set samples."""

import sys
from types import SimpleNamespace

import numpy as np
import torch
from probing import DEVICE, fill, integers, show, stub

sys.path.insert(0, "codes")
stub("sklearn", "sklearn.metrics")
from dataloader import BidirectionalOneShotIterator, TrainDataset  # noqa: E402
from model import KGEModel  # noqa: E402

np.random.seed(0)
triples = [
    (head, relation % 2, tail) for head, relation, tail in integers("facts", 9, 8, 3).tolist()
]
datasets = [TrainDataset(triples, 9, 2, 3, mode) for mode in ("head-batch", "tail-batch")]
batches = BidirectionalOneShotIterator(
    *(torch.utils.data.DataLoader(data, 4, collate_fn=TrainDataset.collate_fn) for data in datasets)
)
model = KGEModel("RotatE", 9, 2, 4, 3.0, double_entity_embedding=True)
fill(model, 1.0).gamma.data.fill_(3.0)
model.embedding_range.data.fill_(1.25)
optimizer = torch.optim.SGD([p for p in model.to(DEVICE).parameters() if p.requires_grad], lr=0.5)
args = SimpleNamespace(cuda=DEVICE == "cuda", negative_adversarial_sampling=True, uni_weight=False)
vars(args).update(adversarial_temperature=1.0, regularization=0.001)
for _ in range(4):
    print(f"{model.train_step(model, optimizer, batches, args)['loss']:.5f}")
show("entities", model.entity_embedding)
