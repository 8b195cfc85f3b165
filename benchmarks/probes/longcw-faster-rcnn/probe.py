"""The pure Python RoI pooling, forward and backward."""

import sys

import torch
from probing import numbers, show

sys.path.insert(0, "faster_rcnn/roi_pooling/modules")
from roi_pool_py import RoIPool

features = numbers("features", 2, 3, 8, 8).requires_grad_()
pooled = RoIPool(2, 2, 0.5)(features, torch.tensor([[0.0, 0, 2, 10, 12], [1, 4, 4, 14, 10]]))
(pooled * numbers("upstream", 2, 3, 2, 2)).sum().backward()
show("pooled", pooled)
show("grad", features.grad)
