"""Embed nodes of a graph in which each has ten neighbours, so that every sample holds them all."""

import numpy as np
from probing import fill, numbers, step
from src.models import GraphSage

neighbours = {node: {(node + hop) % 14 for hop in range(1, 11)} for node in range(14)}
for pooling in "MEAN", "MAX":
    model = fill(
        GraphSage(2, 4, 3, numbers("features", 14, 4), neighbours, "cpu", agg_func=pooling), 1.0
    )
    step(pooling, model(np.array([0, 5, 9])), model.sage_layer1.weight)
