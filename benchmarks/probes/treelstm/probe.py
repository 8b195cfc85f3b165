"""The Trainer runs two epochs, each a single batch, and scores the similarity of tree pairs."""

import sys
from argparse import Namespace

import torch
from probing import fill, show, stub

stub("tqdm")
sys.modules["tqdm"].tqdm = lambda steps, **_: steps
from model import SimilarityTreeLSTM  # noqa: E402
from trainer import Trainer  # noqa: E402
from tree import Tree  # noqa: E402


class Pairs(list):
    num_classes = 5


def tree(index, *children):
    node = Tree()
    node.idx = index
    for child in children:
        node.add_child(child)
    return node


def pair(left, right, score):
    flat, deep = tree(1, tree(0), tree(2)), tree(0, tree(2, tree(1)))
    return flat, torch.tensor(left), deep, torch.tensor(right), score


args = Namespace(cuda=torch.cuda.is_available(), batchsize=2)
pairs = Pairs([pair([4, 5, 6], [4, 7, 6], 4.2), pair([8, 4, 5], [6, 6, 7], 1.5),
               pair([7, 8, 4], [5, 8, 4], 3.0)])  # fmt: skip
model = fill(SimilarityTreeLSTM(9, 4, 3, 4, 5, False, False), scale=1.0)
model.to("cuda" if args.cuda else "cpu")
criterion = torch.nn.KLDivLoss(reduction="sum")
trainer = Trainer(args, model, criterion, torch.optim.SGD(model.parameters(), lr=0.2))

for _ in range(2):
    print(f"training loss {trainer.train(pairs):.5f}")
loss, predictions = trainer.test(pairs)
print(f"test loss {loss:.5f}")
show("predictions", predictions)
