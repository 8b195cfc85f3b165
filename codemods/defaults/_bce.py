"""The calls that compute binary cross-entropy from probabilities."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from torchmigrate.analysis.classes import find_method
from torchmigrate.analysis.constructors import calls_of
from torchmigrate.analysis.instances import calls_through, constructions
from torchmigrate.analysis.names import qualified_name
from torchmigrate.analysis.syntax import (
    argument,
    calls_under,
    is_super,
    method_name,
    parent,
    receiver,
)

LAYER, FUNCTION = "torch.nn.BCELoss", "torch.nn.functional.binary_cross_entropy"


class Loss(NamedTuple):
    """`options` is the call that holds `weight`, at position `first`, and what follows it."""

    call: ast.Call
    input: ast.expr
    target: ast.expr
    options: ast.Call
    first: int


def losses(reference: ast.expr) -> Iterator[Loss]:
    is_layer = qualified_name(reference) == LAYER
    for options in calls_of(reference):
        for call in _runs(reference, options) if is_layer else [options]:
            given, target = argument(call, 0, "input"), argument(call, 1, "target")
            if given and target:
                yield Loss(call, given, target, options, 0 if is_layer else 2)


def _runs(layer: ast.expr, options: ast.Call) -> list[ast.Call]:
    """The calls of the layer's own `forward`, which a subclass may reach through `super()`."""
    subclass = parent(layer)
    if not isinstance(subclass, ast.ClassDef):
        return calls_through(options)
    if forward := find_method(subclass, "forward"):
        inside = calls_under(forward)
        return [it for it in inside if method_name(it) == "forward" and is_super(receiver(it))]
    return [call for made in constructions(subclass) if made for call in calls_through(made)]
