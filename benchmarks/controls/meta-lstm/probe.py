"""Two updates proposed by the LSTM meta-learner."""

from metalearner import MetaLearner
from probing import fill, numbers, show

meta, state = fill(MetaLearner(4, 3, 5), scale=1.0), None
for step in "first", "second":
    inputs = [numbers(step, 1, 2), numbers(step + " prepared", 5, 2), numbers(step + " grad", 5, 1)]
    weights, state = meta(inputs, state)
    show(step, weights)
weights.pow(2).sum().backward()
show("grad", meta.lstm.weight_ih.grad)
