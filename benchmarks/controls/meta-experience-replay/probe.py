"""Meta-experience replay over a stream of five examples."""

import random
from argparse import Namespace

from model.meralg1 import Net
from probing import fill, integers, numbers, show

random.seed(0)
options = Namespace(
    n_layers=1,
    n_hiddens=5,
    lr=0.1,
    replay_batch_size=2,
    memories=3,
    batches_per_example=2,
    beta=0.5,
    gamma=0.8,
    cuda=False,
)
model, inputs = fill(Net(4, 3, 1, options)), numbers("inputs", 5, 4)
model.observe(inputs, 0, integers("labels", 3, 5))
show("scores", model(inputs, 0))
