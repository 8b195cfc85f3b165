"""Route a vehicle greedily through three made-up problems."""

import torch
from probing import DEVICE, fill, numbers, show, step, stub

stub("matplotlib", "matplotlib.pyplot")
from model import DRL4TSP  # noqa: E402
from tasks.vrp import VehicleRoutingDataset, reward  # noqa: E402

task = VehicleRoutingDataset(1, 4, seed=1)
model = fill(DRL4TSP(2, 2, 6, task.update_dynamic, task.update_mask), 1.0).to(DEVICE).eval()
places, demands = (
    numbers("places", 3, 2, 5).abs().to(DEVICE),
    0.1 + 0.4 * numbers("demands", 3, 5).abs(),
)
demands[:, 0] = 0
state = torch.stack([torch.ones(3, 5), demands], 1).to(DEVICE)
tours, chances = model(places, state, places[:, :, :1])
print(tours.tolist())
show("lengths", reward(places, tours))
step("chances", chances, model.pointer.v)
