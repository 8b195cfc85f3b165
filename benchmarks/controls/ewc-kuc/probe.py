"""Estimate the Fisher information, consolidate, and take the penalty after the weights move."""

from probing import fill, integers, numbers, step, stub

stub("torchvision")
import utils  # noqa: E402
from model import MLP  # noqa: E402

model = fill(MLP(4, 3, 5, 1, 0, 0), 0.9)
utils.get_data_loader = lambda batches, size: batches
model.consolidate(
    model.estimate_fisher([(numbers("images", 4, 4), integers("labels", 3, 4))], 4, 4)
)
step("penalty", fill(model, 0.5).ewc_loss(), model.layers[0].weight)
