"""The focal, embedding and offset losses, and the pairing of corners, on made-up maps."""

import torch
from probing import numbers, show, stub

stub("models.py_utils._cpools")
from models.py_utils import AELoss  # noqa: E402
from models.py_utils.kp_utils import _decode  # noqa: E402

shapes = [(2, 2, 5, 6)] * 2 + [(2, 3, 1)] * 2 + [(2, 3, 2)] * 2
outputs = [
    numbers(f"output {index}", *shape).requires_grad_() for index, shape in enumerate(shapes)
]
heat = (numbers("heat", 2, 2, 5, 6).abs() * 1.1).clamp(max=1)
present = torch.tensor([[1, 1, 1], [1, 1, 0]], dtype=torch.uint8)
targets = heat, heat, present, numbers("top left", 2, 3, 2), numbers("bottom right", 2, 3, 2)
loss = AELoss(0.1, 0.1)([output * 1 for output in outputs], targets)
loss.backward()
show("loss", loss)
for output in outputs[::2]:
    show("grad", output.grad)

maps = [numbers(f"map {index}", 1, depth, 5, 6) for index, depth in enumerate([2, 2, 1, 1, 2, 2])]
show("detections", _decode(*maps, K=8, kernel=1, num_dets=3))
