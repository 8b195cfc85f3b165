"""Matrix square roots and their gradients, after the demo has run at a small size."""

import contextlib
import io
import sys

import torch
from probing import numbers, show

sys.argv[1:] = ["--batch-size", "2", "--dim", "3", "--pts", "8"]
with contextlib.redirect_stdout(io.StringIO()):  # The demo prints timings.
    import matrix_sqrt

points, upstream = numbers("points", 2, 3, 5), numbers("upstream", 2, 3, 3)
upstream = upstream + upstream.transpose(1, 2)
matrices = (points @ points.transpose(1, 2) + torch.eye(3)).requires_grad_()
root, gradient, _ = matrix_sqrt.sqrt_svd_lyap(matrices, -upstream, torch.FloatTensor)
show("svd root", root)
show("svd grad", gradient)
root, error = matrix_sqrt.sqrt_newton_schulz_autograd(matrices, 2, torch.FloatTensor)
root.backward(upstream)
show("iterated root", root)
show("error", error)
show("grad", matrices.grad)
