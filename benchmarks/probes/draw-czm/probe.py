"""Ten attentive reads and writes of a small canvas with fixed noise: the loss, then generation."""

import torch
from probing import DEVICE, fill, numbers, show, step, stub

stub("matplotlib", "matplotlib.pyplot")
from draw_model import DrawModel  # noqa: E402

model = fill(DrawModel(10, 6, 6, 2, 3, 4, 4)).to(DEVICE)
torch.randn = lambda *shape, **where: numbers("noise", *shape).to(where.get("device", "cpu"))
step("loss", model.loss(numbers("images", 2, 36).abs().to(DEVICE)), model.dec_linear.weight)
show("canvas", torch.from_numpy(model.generate(2)[-1]))
