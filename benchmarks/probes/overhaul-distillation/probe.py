"""Distil a PyramidNet's features into a wide residual network."""

import sys

from probing import DEVICE, fill, numbers, show, step

sys.path.insert(0, "CIFAR-100")
from distiller import Distiller
from models.PyramidNet import PyramidNet
from models.WideResNet import WideResNet

teacher, student = fill(PyramidNet(11, 6, 5, bottleneck=True)), WideResNet(10, 5)
distiller = fill(Distiller(teacher, student)).to(DEVICE)
scores, loss = distiller(numbers("images", 2, 3, 32, 32).to(DEVICE))
show("scores", scores)
step("distillation", loss, distiller.Connectors[2][0].weight)
