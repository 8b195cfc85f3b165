"""An epoch of the tree's own training loop, with its log."""

from argparse import Namespace

from model import SoftDecisionTree
from probing import fill, integers, numbers, show
from torch.utils.data import DataLoader, TensorDataset

args = Namespace(
    input_dim=4,
    output_dim=3,
    max_depth=2,
    lmbda=0.1,
    lr=0.1,
    momentum=0.5,
    batch_size=3,
    cuda=False,
    log_interval=1,
)
tree = fill(SoftDecisionTree(args), 1.0)
tree.train_(DataLoader(TensorDataset(numbers("images", 8, 4), integers("labels", 3, 8)), 3), 1)
show("root", tree.root.fc.weight)
