"""Evolve the weights of two graph convolutions over three snapshots."""

from argparse import Namespace

import torch
from probing import fill, numbers, step, stub

stub("yaml")
from egcn_h import EGCN  # noqa: E402

model = EGCN(Namespace(feats_per_node=4, layer_1_feats=3, layer_2_feats=2), torch.tanh)
for layer in model.GRCU_layers:
    fill(layer, 0.9)
graphs, features = list(numbers("graphs", 3, 5, 5).abs()), list(numbers("features", 3, 5, 4))
step("embeddings", model(graphs, features, [torch.zeros(5, 1)] * 3), next(iter(model.parameters())))
