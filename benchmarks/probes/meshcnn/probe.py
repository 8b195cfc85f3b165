"""Load a bumpy double pyramid twice, the second time from its cache, then convolve and pool it."""

import os
import tempfile
from argparse import Namespace

import numpy as np
import torch
from models.layers.mesh import Mesh
from models.layers.mesh_conv import MeshConv
from models.layers.mesh_pool import MeshPool
from probing import fill, numbers, show

# Two rings of seven vertices between two poles.
angles = np.arange(7) * 2 * np.pi / 7
rings = [(np.cos(a + z), np.sin(a + z), z) for z in (0.2, -0.4) for a in angles]
vertices = np.array([*rings, (0, 0, 1), (0, 0, -1.2)]) + 0.08 * numbers("bumps", 16, 3).numpy()
faces = []
for a in range(1, 8):
    b = a % 7 + 1
    faces += [(15, a, b), (a, a + 7, b + 7), (a, b + 7, b), (16, b + 7, a + 7)]

with tempfile.TemporaryDirectory() as folder:
    path = os.path.join(folder, "shape.obj")
    with open(path, "w") as file:
        for kind, rows in ("v", vertices), ("f", faces):
            for row in rows:
                print(kind, *row, file=file)
    _, mesh = (Mesh(path, Namespace(num_aug=1)) for _ in range(2))

features = torch.from_numpy(mesh.extract_features()).float().unsqueeze(0)
show("edge features", features)
first, second = fill(MeshConv(5, 4)), fill(MeshConv(4, 3))
pooled = MeshPool(33)(first(features, [mesh]), [mesh])
result = second(pooled, [mesh])
result.pow(2).sum().backward()
print("edges left", mesh.edges_count)
show("result", result)
show("grad", first.conv.weight.grad)
