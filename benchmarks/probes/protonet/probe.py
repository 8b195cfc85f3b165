"""Two few-shot episodes through the repository's own training engine."""

import torch
from probing import fill, numbers, show
from protonets.engine import Engine
from protonets.models import get_model

mps = hasattr(torch.backends, "mps") and torch.backends.mps.is_available()
device = "cuda" if torch.cuda.is_available() else "mps" if mps else "cpu"
model = fill(get_model("protonet_conv", {"x_dim": [1, 16, 16], "hid_dim": 6, "z_dim": 5}), 0.8)
episodes = [
    {part: numbers(name + part, 3, 2, 1, 16, 16).to(device) for part in ("xs", "xq")}
    for name in ("first", "second")
]
engine = Engine()
engine.hooks["on_update"] = lambda state: print("{loss:.5g} {acc:.5g}".format(**state["output"]))
engine.train(
    model=model.to(device),
    loader=episodes,
    optim_method=torch.optim.SGD,
    optim_config={"lr": 0.05},
    max_epoch=1,
)
show("first layer", model.encoder[0][0].weight)
show("grad first layer", model.encoder[0][0].weight.grad)
