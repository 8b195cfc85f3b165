"""Refine unary scores with a trainable Gaussian CRF, forward and backward."""

import torch
from convcrf import convcrf
from probing import numbers, show

device = "cuda" if torch.cuda.is_available() else "cpu"
options = dict(convcrf.default_conf, filter_size=3, blur=2, trainable=True)
crf = convcrf.GaussCRF(options, (6, 8), nclasses=3).to(device)
unary, image = numbers("unary", 1, 3, 6, 8), 20 * numbers("image", 1, 3, 6, 8)
refined = crf(unary.to(device), image.to(device), num_iter=2)
refined.sum().backward()
show("refined", refined)
show("grad", crf.col_compat.grad)
