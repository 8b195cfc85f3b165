"""Learn two tasks in turn with the repository's own loop, then evaluate both."""

import io
import sys
from argparse import Namespace
from contextlib import redirect_stdout

import numpy as np
from probing import DEVICE, fill, integers, numbers, show

sys.path.insert(0, "src")
from approaches.hat import Appr
from networks.mlp_hat import Net

np.random.seed(0)
model = fill(Net((1, 2, 2), [(0, 2), (1, 3)], nhid=6, pdrop1=0, pdrop2=0), 0.8).to(DEVICE)
approach = Appr(model, nepochs=2, sbatch=4, smax=5, args=Namespace(parameter=""))
tasks = [(numbers(name, 8, 1, 2, 2).to(DEVICE), integers(name, 2, 8)) for name in "ab"]
with redirect_stdout(io.StringIO()):
    for number, task in enumerate(tasks):
        approach.train(number, *task, *task)
for number, task in enumerate(tasks):
    print(approach.eval(number, *task))
show("embedding", model.efc1.weight)
