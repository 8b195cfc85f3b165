"""Two epochs of the training script on three utterances, with fixed weights."""

import sys
import tempfile
from types import SimpleNamespace

import torch
from probing import fill, numbers, stub

stub("tensorboard_logger", "datasets")
import train_apc  # noqa: E402

batches = [(numbers("frames", 3, 6, 4), torch.tensor([4, 6, 5]))]
build = train_apc.APCModel
train_apc.APCModel = lambda **sizes: fill(build(**sizes))
train_apc.data = SimpleNamespace(DataLoader=lambda *_, **__: batches)
train_apc.log_value = lambda name, value, _: print(name, float(value))
with tempfile.TemporaryDirectory() as folder:
    sys.argv[1:] = [
        "--store_path",
        folder,
        "--feature_dim=4",
        "--rnn_hidden_size=4",
        "--rnn_residual",
        "--epochs=2",
        "--learning_rate=0.02",
    ]
    train_apc.main()
