"""Two hops of an end-to-end memory network."""

import sys

import torch
from probing import fill, show
from torch import nn

sys.path.insert(0, "memn2n")
from model import MemN2N

settings = {
    "use_cuda": False,
    "num_vocab": 9,
    "embedding_dim": 4,
    "sentence_size": 3,
    "max_hops": 2,
}
net = fill(MemN2N(settings), scale=0.7)
logits, answers = net(
    (torch.arange(24) * 5 % 9).view(2, 4, 3), torch.tensor([[1, 4, 0], [7, 2, 3]])
)
nn.functional.cross_entropy(logits, torch.tensor([5, 2])).backward()
show("answers", answers)
show("grad", net.C_0.weight.grad)
