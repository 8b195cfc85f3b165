"""The attention U-Net's loss, and every metric that the solver reports."""

import evaluation
from network import AttU_Net
from probing import DEVICE, fill, numbers, step
from torch import nn

model = fill(AttU_Net(), 0.05).to(DEVICE)
truth = (numbers("truth", 2, 1, 32, 32) > 0).float().to(DEVICE)
scores = model(numbers("images", 2, 3, 32, 32).to(DEVICE))
step("loss", nn.functional.binary_cross_entropy(scores.sigmoid(), truth), model.Conv_1x1.weight)
predicted = (numbers("errors", 2, 1, 32, 32).to(DEVICE) + truth).clamp(0, 1)
for name in "accuracy", "sensitivity", "specificity", "precision", "F1", "JS", "DC":
    print(name, getattr(evaluation, "get_" + name)(predicted, truth))
