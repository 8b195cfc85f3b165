"""Predict the selected column and the aggregator for two questions, with column attention."""

import numpy as np
import torch
from probing import fill, numbers, show
from sqlnet.model.modules.aggregator_predict import AggPredictor
from sqlnet.model.modules.selection_predict import SelPredictor
from torch import nn

selection = fill(SelPredictor(4, 6, 1, 10, use_ca=True), scale=0.8)
aggregator = fill(AggPredictor(4, 6, 1, use_ca=True), scale=0.8)
columns = np.array([3, 2])
inputs = (
    numbers("questions", 2, 5, 4),
    np.array([3, 5]),
    numbers("names", 5, 3, 4),
    np.array([1, 3, 2, 2, 1]),
    columns,
    columns,
)
chosen, aggregated = selection(*inputs), aggregator(*inputs, gt_sel=[2, 0])
labels = torch.tensor([2, 0])
sum(nn.functional.cross_entropy(scores, labels) for scores in (chosen, aggregated)).backward()
show("columns", chosen[:, :2])
show("aggregators", aggregated)
show("grad selection", selection.sel_att.weight.grad)
show("grad aggregator", aggregator.agg_lstm.weight_ih_l0.grad)
