"""Hard and soft updates of the inference network on a ring, then evaluation."""

import sys

import torch
from probing import fill, integers, numbers

sys.path.insert(0, "semisupervised/codes")
from gnn import GNNq
from trainer import Trainer

options = {
    "num_feature": 4,
    "hidden_dim": 5,
    "num_class": 3,
    "cuda": False,
    "input_dropout": 0,
    "dropout": 0,
    "optimizer": "rmsprop",
    "lr": 0.05,
    "decay": 5e-4,
}
nodes = torch.arange(6)
ring = torch.sparse.FloatTensor(torch.stack([nodes, (nodes + 1) % 6]), torch.ones(6), (6, 6))
trainer = Trainer(options, fill(GNNq(options, ring), 0.8))
features, labels = numbers("features", 6, 4), integers("labels", 3, 6)
print(trainer.update(features, labels, nodes[:4]))
print(trainer.update_soft(features, trainer.predict(features, 0.5), nodes))
loss, predicted, accuracy = trainer.evaluate(features, labels, nodes)
print(loss, predicted.tolist(), accuracy)
