"""Both tree LSTMs on a sentence of three nodes."""

from model import TreeLSTMSentiment
from probing import fill, numbers, show
from torch import nn
from tree import Tree

for kind in "dependency", "constituency":
    root, left, right = Tree(), Tree(), Tree()
    left.idx, root.idx, right.idx = 1, 2, 3
    root.add_child(left)
    root.add_child(right)
    net = fill(TreeLSTMSentiment(False, 5, 4, 3, 3, kind, nn.NLLLoss()), scale=1.0)
    words = numbers("words", 3, 1, 4).requires_grad_()
    output, _ = net(root, words)
    output[0, 2].backward()
    show(kind, output)
    show("grad", words.grad)
