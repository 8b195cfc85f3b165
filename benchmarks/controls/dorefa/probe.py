"""A convolution with quantised weights and activations, and straight-through gradients."""

from probing import fill, numbers, show
from utils.quant_dorefa import activation_quantize_fn, conv2d_Q_fn

for bits in 1, 3:
    layer = fill(conv2d_Q_fn(bits)(2, 3, 3))
    outputs = activation_quantize_fn(4)(layer(numbers("images", 2, 2, 5, 5)))
    (outputs * numbers("upstream", 2, 3, 3, 3)).sum().backward()
    show("outputs", outputs)
    show("grad", layer.weight.grad)
