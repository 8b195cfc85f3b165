"""Calibrate a classifier's temperature."""

import contextlib
import io

import torch
from probing import fill, integers, numbers
from temperature_scaling import ModelWithTemperature

net = ModelWithTemperature(fill(torch.nn.Linear(3, 4), 3.0))
with contextlib.redirect_stdout(io.StringIO()) as printed:
    net.set_temperature([(numbers("rows", 9, 3), integers("labels", 4, 9).cpu())])
print(printed.getvalue().splitlines()[0])
