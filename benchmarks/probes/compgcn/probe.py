"""The circular correlation and convolution that compose entities with relations."""

from probing import numbers, show, stub

stub("ordered_set", "torch_scatter")
from helper import cconv, ccorr  # noqa: E402

for width in 6, 5:
    for compose in ccorr, cconv:
        entities = numbers("entities", 4, width).requires_grad_()
        relations = numbers("relations", 4, width).requires_grad_()
        composed = compose(entities, relations)
        (composed * numbers("upstream", 4, width)).sum().backward()
        show(compose.__name__, composed)
        show("grad entities", entities.grad)
        show("grad relations", relations.grad)
