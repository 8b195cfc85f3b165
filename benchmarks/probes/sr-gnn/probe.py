"""Four epochs of train_test() on a few sessions, with the rate decaying every second epoch."""

import contextlib
import io
import sys
from argparse import Namespace

from probing import fill, show, stub

stub("networkx")
sys.path.insert(0, "pytorch_code")
from model import SessionGraph, train_test, trans_to_cuda  # noqa: E402
from utils import Data  # noqa: E402

options = Namespace(hiddenSize=4, batchSize=2, nonhybrid=False, step=1, lr=0.05, l2=1e-2,
                    lr_dc_step=2, lr_dc=0.1)  # fmt: skip
model = trans_to_cuda(fill(SessionGraph(options, 24), scale=0.8))
sessions = Data(([[1, 5, 9], [7, 2], [3, 8, 3, 20], [11, 4, 6]], [4, 13, 22, 1]))

for _ in range(4):
    with contextlib.redirect_stdout(io.StringIO()):  # The log holds the time of day.
        hits, reciprocal_rank = train_test(model, sessions, sessions)
    print(f"hits {hits:.2f} reciprocal rank {reciprocal_rank:.3f}")
    show("items", model.embedding.weight)
