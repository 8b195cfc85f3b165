"""Relation-aware graph attention over one-hop and two-hop edges."""

import torch
from models import SpKBGATModified
from probing import DEVICE, fill, numbers, show, step

model = SpKBGATModified(
    numbers("entities", 5, 4), numbers("relations", 3, 4), [3, 6], [3, 6], 0, 0.2, [2, 2]
)
fill(model, 0.7).to(DEVICE)
edges = torch.tensor([[0, 1, 2, 3, 4, 0], [1, 2, 3, 4, 0, 3]]), torch.tensor([0, 1, 2, 0, 1, 2])
batch = torch.tensor([[1, 0, 0], [3, 2, 2], [0, 1, 4]]).to(DEVICE)
paths = torch.tensor([[2, 1, 0, 0], [4, 0, 2, 2]]).to(DEVICE)
entities, relations = model(None, edges, batch, paths)
show("relations", relations)
step("entities", entities, model.relation_embeddings)
