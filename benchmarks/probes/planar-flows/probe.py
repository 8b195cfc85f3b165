"""The experiment script for four iterations with a fast schedule, fixed weights and samples."""

import sys
from argparse import Namespace

from probing import fill, numbers, stub

stub("mag", "mag.experiment", "visualization")
import flow  # noqa: E402
import utils  # noqa: E402

build = flow.NormalizingFlow
flow.NormalizingFlow = lambda **sizes: fill(build(**sizes))
utils.random_normal_samples = lambda count: numbers("samples", count, 2) * 2
settings = Namespace(batch_size=8, iterations=4, initial_lr=0.01, lr_decay=0.7, flow_length=3)
sys.modules["mag.experiment"].Experiment().__enter__().config = settings
sys.argv[1:] = ["--log_interval=1"]
__import__("run_experiment")
