"""An epoch of distillation and an evaluation through the repository's own loops."""

from argparse import Namespace

import torch
from probing import DEVICE, fill, integers, numbers, show, stub

stub("torchvision", "torchvision.transforms", "tensorflow", "scipy.misc", "model.data_loader")
import model  # noqa: E402

model.data_loader = None
import train  # noqa: E402
from model import net  # noqa: E402

settings = Namespace(
    num_channels=2,
    dropout_rate=0,
    alpha=0.9,
    temperature=4,
    cuda=DEVICE == "cuda",
    save_summary_steps=1,
)
student, teacher = (fill(net.Net(settings), scale).to(DEVICE) for scale in (0.5, 1))
batches = [(numbers(name, 4, 3, 32, 32), integers(name, 10, 4).cpu()) for name in "ab"]
train.logging.info = print
train.train_kd(
    student,
    teacher,
    torch.optim.SGD(student.parameters(), 0.5, 0.9),
    net.loss_fn_kd,
    batches,
    net.metrics,
    settings,
)
train.evaluate_kd(student, batches, net.metrics, settings)
show("classifier", student.fc2.weight)
