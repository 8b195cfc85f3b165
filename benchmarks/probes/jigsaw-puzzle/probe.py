"""The script's own test loop on two puzzles, with narrow last layers."""

import sys

from probing import DEVICE, fill, numbers, show, stub
from torch import nn

stub("tensorflow", "logger", "JigsawImageLoader")
sys.path[:0] = ["Utils", "Dataset"]
sys.argv[1:] = ["unused"]
import JigsawTrain  # noqa: E402

JigsawTrain.args.gpu = 0 if DEVICE == "cuda" else None
nn.Linear.reset_parameters = lambda _: None
model, tiles = JigsawTrain.Network(6), numbers("tiles", 2, 9, 3, 75, 75)
model.fc7.fc7, model.classifier.fc8 = nn.Linear(9 * 1024, 16), nn.Linear(16, 6)
fill(model, 0.04).to(DEVICE)
labels = model.eval()(tiles.to(DEVICE)).argmax(1).cpu()
labels[1] = 5 - labels[1]
JigsawTrain.test(model, None, None, [(tiles, labels, None)], 0)
show("scores", model.eval()(tiles.to(DEVICE)))
