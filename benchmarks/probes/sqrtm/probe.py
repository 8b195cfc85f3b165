"""The matrix square root and its gradient."""

import torch
from probing import numbers, show
from sqrtm import sqrtm

points = numbers("points", 6, 4).requires_grad_()
root = sqrtm(points.t() @ points + torch.eye(4))
(root * numbers("upstream", 4, 4)).sum().backward()
show("root", root)
show("grad", points.grad)
