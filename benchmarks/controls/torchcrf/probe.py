"""The CRF's likelihood and best paths with a float mask."""

import torch
from probing import fill, numbers, show
from TorchCRF import CRF

crf, emissions = fill(CRF(4), scale=1.0), numbers("emissions", 2, 3, 4)
mask = torch.tensor([[1.0, 1, 1], [1, 1, 0]])
likelihood = crf(emissions, torch.tensor([[0, 3, 1], [2, 1, 0]]), mask)
likelihood.sum().backward()
show("likelihood", likelihood)
show("grad", crf.trans_matrix.grad)
print("paths", crf.viterbi_decode(emissions, mask))
