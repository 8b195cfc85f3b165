"""The norm ReLU on a scalar field and a vector field, forward and backward."""

import sys

from probing import numbers, show

sys.path.insert(0, "se3cnn/non_linearities")
from norm_activation import NormRelu

activation = NormRelu([(1, False), (3, True)])
activation.bias.data.fill_(0.8)
fields = numbers("fields", 2, 4, 2, 2, 2).requires_grad_()
output = activation(fields)
(output * numbers("upstream", *output.shape)).sum().backward()
show("output", output)
show("grad", fields.grad)
show("grad bias", activation.bias.grad)
