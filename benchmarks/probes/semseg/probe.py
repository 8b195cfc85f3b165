"""The multi-scale loss on predictions that are smaller than their labels."""

from probing import numbers, show
from ptsemseg.loss import multi_scale_cross_entropy2d

scores = [numbers(str(size), 2, 3, size, size).requires_grad_() for size in (6, 3, 2)]
labels = (numbers("labels", 2, 6, 6) * 1.4 + 1.5).long()
loss = multi_scale_cross_entropy2d(scores, labels)
loss.backward()
show("loss", loss)
show("grad", scores[1].grad)
