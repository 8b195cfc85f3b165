"""Solve a box-constrained LQR problem and differentiate the controls, as the README does."""

import torch
from mpc import mpc
from probing import numbers, show

root = numbers("cost", 3, 2, 4, 4).double()
C = (root.transpose(2, 3) @ root + 0.5 * torch.eye(4).double()).requires_grad_()
c = numbers("linear cost", 3, 2, 4).double().requires_grad_()
F = (0.6 * numbers("dynamics", 2, 2, 2, 4)).double().requires_grad_()
bound = 0.3 * torch.ones(3, 2, 2).double()

solver = mpc.MPC(2, 2, 3, u_lower=-bound, u_upper=bound, lqr_iter=20, exit_unconverged=False)
x, u, costs = solver(numbers("start", 2, 2).double(), mpc.QuadCost(C, c), mpc.LinDx(F))
(x.sum() + u.sum()).backward()
show("controls", u)
show("costs", costs)
show("grad c", c.grad)
show("grad F", F.grad)
