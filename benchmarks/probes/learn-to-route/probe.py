"""The attention model routes vehicles greedily, and takes a REINFORCE gradient."""

import torch
from nets.attention_model import AttentionModel
from probing import fill, numbers, show
from problems import CVRP

device = "cuda" if torch.cuda.is_available() else "cpu"
model = fill(AttentionModel(8, 8, CVRP, n_encode_layers=1, n_heads=2), scale=0.5).to(device)
model.set_decode_type("greedy")
batch = {
    "depot": numbers("depot", 2, 2).abs().to(device),
    "loc": numbers("customers", 2, 5, 2).abs().to(device),
    "demand": (0.6 * numbers("demand", 2, 5).abs()).to(device),
}
cost, likelihood, tours = model(batch, return_pi=True)
(cost * likelihood).mean().backward()
print(tours.tolist())
show("cost", cost)
show("grad", model.init_embed.weight.grad)
