"""The frame predictor in training: its prediction, updated memory and two feature losses."""

from model.final_future_prediction_with_memory_spatial_sumonly_weight_ranking_top1 import convAE
from probing import DEVICE, fill, numbers, show, step
from torch import nn

model = fill(convAE(3, 3, 4), 0.1).to(DEVICE)
memory = nn.functional.normalize(numbers("memory", 4, 512)).to(DEVICE)
frame, _, _, memory, _, _, apart, compact = model(
    numbers("frames", 2, 6, 16, 16).to(DEVICE), memory, True
)
show("frame", frame)
show("memory", memory)
step("losses", apart + compact, model.encoder.moduleConv1[0].weight)
