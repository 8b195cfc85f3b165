"""Answer two questions about grids of image features."""

import config
import torch
from model import Net
from probing import fill, integers, numbers, step

config.output_features, config.max_answers = 6, 5
model = fill(Net(9), 0.05).eval()
step(
    "answers",
    model(numbers("grids", 2, 6, 3, 3), integers("questions", 9, 2, 4), torch.tensor([4, 2])),
    model.text.embedding.weight,
)
