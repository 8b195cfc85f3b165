"""main.py's own epoch for a student and its averaged teacher, then validation of the teacher."""

import sys
from types import SimpleNamespace

import torch
from probing import DEVICE, fill, numbers, show, stub

sys.path.insert(0, "pytorch")
stub("torchvision", "torchvision.datasets", "torchvision.transforms", "pandas", "PIL")
import main  # noqa: E402


class TwoHeads(torch.nn.Linear):
    def forward(self, x):
        return super().forward(x).chunk(2, 1)


def record(epoch, values):
    names = "class_loss", "cons_loss", "res_loss", "top1", "top5"
    print(*(f"{name} {float(values[name]):.4f}" for name in names if name in values))


main.args = SimpleNamespace(consistency_type="mse", consistency=10.0, consistency_rampup=0, lr=0.2)
vars(main.args).update(logit_distance_cost=0.01, ema_decay=0.9, print_freq=1, initial_lr=0.0)
vars(main.args).update(lr_rampup=0, lr_rampdown_epochs=None)
student, teacher = fill(TwoHeads(4, 14), 1.0).to(DEVICE), fill(TwoHeads(4, 14), 0.5).to(DEVICE)
views = numbers("view", 6, 4).to(DEVICE), numbers("other view", 6, 4).to(DEVICE)
labels, log = torch.tensor([3, -1, 0, 6, -1, 2]), SimpleNamespace(record=record)
optimizer = torch.optim.SGD(student.parameters(), lr=0.2, momentum=0.9)
main.train([(views, labels)] * 3, student, teacher, optimizer, 0, log)
print(f"{float(main.validate([(views[0], labels)], teacher, log, 3, 1)):.3f}")
show("teacher", teacher.weight)
