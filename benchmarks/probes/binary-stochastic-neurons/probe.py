"""A network of deterministic binary neurons, with the straight-through and REINFORCE estimators."""

from model import BinaryNet
from probing import DEVICE, fill, numbers, step

digits = numbers("digits", 3, 1, 28, 28).to(DEVICE)
model = fill(BinaryNet("Deterministic", "ST"), 0.05).to(DEVICE)
step("straight through", model((digits, 1.5)), model.fc1.weight)
model = fill(BinaryNet("Deterministic", "REINFORCE"), 0.05).to(DEVICE)
step("reinforce", model((digits, 1.0)), model.fc2.weight)
