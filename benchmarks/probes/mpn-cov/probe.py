"""Compact bilinear pooling and matrix-power-normalised covariance pooling of a feature map."""

import sys

from probing import numbers, show

sys.path.insert(0, "src/representation")
from CBP import CBP
from MPNCOV import MPNCOV

compact = CBP(projDim=7, input_dim=4)
compact.sparseM = [numbers("first sketch", 4, 7), numbers("second sketch", 4, 7)]
for pooling in compact, MPNCOV(iterNum=3, input_dim=4):
    features = numbers("features", 2, 4, 3, 3).requires_grad_()
    pooled = pooling(features)
    (pooled * numbers("upstream", *pooled.shape)).sum().backward()
    show("pooled", pooled)
    show("grad", features.grad)
