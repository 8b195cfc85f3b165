"""The hierarchical encoder on a chain of three atoms in two motifs."""

from argparse import Namespace

import torch
from probing import fill, show, stub

stub("rdkit", "rdkit.Chem", "networkx")
from hgraph.encoder import HierMPNEncoder  # noqa: E402

mps = hasattr(torch.backends, "mps") and torch.backends.mps.is_available()
device = "cuda" if torch.cuda.is_available() else "mps" if mps else "cpu"
motifs, atoms = Namespace(size=lambda: (3, 4)), Namespace(size=lambda: 5)
encoder = fill(HierMPNEncoder(motifs, atoms, "LSTM", 4, 4, 2, 2, 0.0), scale=0.8).to(device)


def tensors(*tables):
    return [torch.tensor(table).to(device) for table in tables]


# Nodes, messages, the messages into each node, and those before each message. Row 0 is padding.
graph = tensors(
    [0, 1, 4, 2],
    [[0, 0, 0, 0], [1, 2, 0, 0], [2, 1, 0, 1], [2, 3, 1, 0], [3, 2, 1, 2]],
    [[0, 0], [2, 0], [1, 4], [3, 0]],
    [[0], [0], [4], [1], [0]],
)
tree = tensors(
    [[0, 0], [1, 2], [2, 3]],
    [[0, 0, 0], [1, 2, 0], [2, 1, 1]],
    [[0], [2], [1]],
    [[0], [0], [0]],
    [[0, 0], [1, 2], [2, 3]],
)
levels = encoder([*tree, [(1, 2)]], [*graph, [(1, 3)]])
sum(level.sum() for level in levels).backward()
for name, level in zip(("root", "motifs", "attachments", "atoms"), levels):
    show(name, level)
show("grad", encoder.graph_encoder.W_o[0].weight.grad)
