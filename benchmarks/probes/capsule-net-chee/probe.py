"""The script's own training loop on two batches of a narrow capsule network."""

import io
from argparse import Namespace
from contextlib import redirect_stdout
from unittest import mock

import torch
from probing import DEVICE, fill, integers, numbers, stub
from torch import nn

stub("torchvision", "torchvision.utils", "tensorboardX")
import main  # noqa: E402

cuda = DEVICE == "cuda"
main.args = Namespace(
    epochs=1, cuda=cuda, num_classes=10, use_reconstruction_loss=True, log_interval=1
)
net = fill(main.Net(1, 4, 2, 32, 10, 3, 3, True, 0.0005, 17, 17, cuda), 0.2).to(DEVICE)
batches = [(numbers(name, 3, 1, 17, 17).abs(), integers(name, 10, 3).cpu()) for name in "ab"]
writer = mock.Mock()
with redirect_stdout(io.StringIO()):
    main.train(
        nn.DataParallel(net) if cuda else net,
        batches,
        torch.optim.SGD(net.parameters(), 0.1),
        1,
        writer,
    )
for call in writer.add_scalar.call_args_list:
    print(call[0][0], float(call[0][1]))
