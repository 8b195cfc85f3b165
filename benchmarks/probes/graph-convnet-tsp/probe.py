"""Edge heat maps for two five-city tours, their loss, and beam search over them."""

import torch
from config import Settings
from models.gcn_model import ResidualGatedGCNModel
from probing import fill, integers, numbers, step
from utils.model_utils import beamsearch_tour_nodes, edge_error

config = Settings(
    {
        "num_nodes": 5,
        "node_dim": 2,
        "voc_nodes_in": 2,
        "voc_edges_in": 3,
        "voc_edges_out": 2,
        "hidden_dim": 6,
        "num_layers": 2,
        "mlp_layers": 2,
        "aggregation": "mean",
    }
)
types = torch.FloatTensor, torch.LongTensor
model = fill(ResidualGatedGCNModel(config, *types), 0.9)
cities = numbers("cities", 2, 5, 2)
distances = (cities[:, None] - cities[:, :, None]).norm(dim=3)
edges, tours = (1 + torch.eye(5)).long().repeat(2, 1, 1), integers("tours", 2, 2, 5, 5)
heat, loss = model(edges, distances, None, cities, tours, [0.6, 2.5])
step("loss", loss, model.nodes_coord_embedding.weight)
print(edge_error(heat, tours, edges)[:3])
print(beamsearch_tour_nodes(heat.detach(), 3, 2, 5, *types, probs_type="logits").tolist())
