"""Lift 2D joints to 3D with semantic graph convolutions and non-local blocks."""

from common.graph_utils import adj_mx_from_edges
from models.sem_gcn import SemGCN
from probing import DEVICE, numbers, step

skeleton = adj_mx_from_edges(4, [(0, 1), (1, 2), (1, 3)], sparse=False)
model = SemGCN(skeleton, 6, num_layers=1, nodes_group=[[0, 2], [1, 3]]).to(DEVICE)
for place, weight in enumerate(model.parameters()):
    weight.data.copy_(numbers(str(place), *weight.shape) * 0.8)
step("joints", model(numbers("joints", 3, 4, 2).to(DEVICE)), model.gconv_output.e)
