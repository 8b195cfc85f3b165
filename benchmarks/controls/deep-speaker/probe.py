"""The triplet loss, an old-style Function whose forward is called directly and traced."""

from model import TripletMarginLoss
from probing import numbers, show

anchors = numbers("anchors", 4, 5).requires_grad_()
loss = TripletMarginLoss(0.5).forward(anchors, numbers("same", 4, 5), numbers("other", 4, 5))
loss.backward()
show("loss", loss)
show("grad", anchors.grad)
