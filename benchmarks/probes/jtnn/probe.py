"""Encode a small junction tree, forward and backward."""

from types import SimpleNamespace

import torch
from probing import fill, show, stub

stub("rdkit", "rdkit.Chem", "rdkit.Chem.EnumerateStereoisomers")
from jtnn.jtnn_enc import JTNNEncoder  # noqa: E402

device = "cuda" if torch.cuda.is_available() else "cpu"
nodes = [SimpleNamespace(idx=index, wid=index % 3, neighbors=[]) for index in range(4)]
for parent, child in (0, 1), (1, 2), (1, 3):
    nodes[parent].neighbors.append(nodes[child])
    nodes[child].neighbors.append(nodes[parent])
encoder = fill(JTNNEncoder(SimpleNamespace(size=lambda: 3), 5), scale=0.9).to(device)
messages, root = encoder([nodes[0]])
root.sum().backward()
print(sorted(messages))
show("root", root)
show("grad", encoder.W_z.weight.grad)
