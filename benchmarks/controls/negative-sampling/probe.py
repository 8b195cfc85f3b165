"""The negative sampling loss with fixed draws."""

import torch
from NEG_loss.neg import NEG_loss
from probing import fill, integers, numbers, show

loss = fill(NEG_loss(9, 4), 1.0)
torch.Tensor.uniform_ = lambda tensor, low, high: tensor.copy_(
    numbers("draws", *tensor.shape).abs() * high
)
value = loss(integers("words", 9, 3), integers("contexts", 9, 3, 2), 4)
value.backward()
show("loss", value)
show("grad", loss.in_embed.weight.grad.to_dense())
