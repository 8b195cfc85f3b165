"""The Hessian's top eigenvalue, trace and spectral density."""

import torch
from probing import DEVICE, fill, integers, numbers
from pyhessian import hessian

torch.randint_like = lambda like, **_: (numbers("signs", *like.shape) > 0).to(like)
net = fill(torch.nn.Sequential(torch.nn.Linear(3, 3), torch.nn.Tanh(), torch.nn.Linear(3, 2)), 1.0)
batch = numbers("rows", 6, 3).to(DEVICE), integers("labels", 2, 6)
for data in {"data": batch}, {"dataloader": [batch]}:
    found = hessian(net.to(DEVICE), torch.nn.CrossEntropyLoss(), cuda=DEVICE == "cuda", **data)
    print(f"top {found.eigenvalues(tol=1e-7)[0][0]:.3f}", f"trace {found.trace(3)[0]:.4f}")
    values, weights = found.density(iter=3)
    print("density", *(f"{at:.4f} {share:.4f}" for at, share in sorted(zip(values[0], weights[0]))))
