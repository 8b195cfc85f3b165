"""Beam search over a made-up graph of six entities, with a linear policy."""

from types import SimpleNamespace
from unittest import mock

import torch
from probing import fill, numbers, show
from src.rl.graph_search.beam_search import beam_search
from torch import nn

mps = hasattr(torch.backends, "mps") and torch.backends.mps.is_available()
device = "cuda" if torch.cuda.is_available() else "mps" if mps else "cpu"
policy = fill(nn.Linear(3, 3), scale=2.0).to(device)
entities = numbers("entities", 6, 3).to(device)
edges = torch.tensor([[(node + hop) % 6 for hop in (1, 2, 4)] for node in range(6)]).to(device)


def transit(nodes, *_, **__):
    targets = edges[nodes]
    actions = (targets % 2, targets), torch.ones_like(targets)
    return [(actions, policy(entities[nodes]).softmax(1))], None, None


walker = mock.Mock(transit=transit)
graph = SimpleNamespace(
    dummy_start_r=0, dummy_r=0, dummy_e=0, args=SimpleNamespace(save_beam_search_paths=True)
)
starts = torch.tensor([1, 4]).to(device)
found = beam_search(walker, starts, starts % 2, starts, graph, 3, 3)
found["pred_e2_scores"].sum().backward()
print("paths", [nodes.tolist() for _, nodes in found["search_traces"]])
show("scores", found["pred_e2_scores"])
show("grad", policy.weight.grad)
