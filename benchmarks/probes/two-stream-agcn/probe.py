"""Classify two skeleton sequences and send a gradient to the learned adjacency."""

from probing import DEVICE, fill, numbers, step, stub

stub("networkx")
from model.agcn import Model  # noqa: E402

model = Model(num_class=4, graph="graph.ntu_rgb_d.Graph", graph_args={"labeling_mode": "spatial"})
fill(model, 0.2).to(DEVICE).eval()
step("scores", model(numbers("skeletons", 2, 3, 8, 25, 2).to(DEVICE)), model.l10.gcn1.PA)
