"""What subscripts, unpacking and iteration give."""

import ast

from torchmigrate.analysis.kinds import (
    NONE,
    NOTHING,
    STR,
    UNKNOWN,
    Array,
    Items,
    Kind,
    Made,
    Scalar,
    Tensor,
    Value,
    each,
    one,
    only,
)
from torchmigrate.analysis.library.operands import Evaluate
from torchmigrate.analysis.library.tables import agreed
from torchmigrate.analysis.syntax import comma_separated, literal


def element(container: Value, index: int | None = None) -> Value:
    """The element at an index when unpacking, or with None, any that iteration gives."""
    return each(container, lambda kind: element_of(kind, index))


def element_of(kind: Kind, index: int | None) -> Value:
    if isinstance(kind, Items):
        if kind.type == "dict":
            return UNKNOWN
        if index is None or kind.fields is None:
            return kind.element
        return kind.fields[index] if -len(kind.fields) <= index < len(kind.fields) else NOTHING
    if isinstance(kind, Tensor | Array):
        return one(type(kind)(kind.dtype, kind.rank - 1 if kind.rank else None))
    if isinstance(kind, Scalar):
        return STR if kind.type == "str" else NOTHING if kind in NONE else UNKNOWN
    return kind.element if isinstance(kind, Made) and kind.element else UNKNOWN


def entry(container: Value, key: str) -> Value:
    """What a dictionary holds under a key that it was made with."""

    def held(kind: Kind) -> Value:
        if isinstance(kind, Items) and kind.type == "dict" and kind.fields and key in kind.keys:
            return kind.fields[kind.keys.index(key)]
        return UNKNOWN

    return each(container, held)


def subscript(container: Value, index: ast.expr, evaluate: Evaluate) -> Value:
    def picked(kind: Kind) -> Value:
        if isinstance(kind, Tensor | Array):
            return one(type(kind)(kind.dtype, _rank_after(kind.rank, index, evaluate)))
        if isinstance(kind, Items) and kind.type == "dict":
            fields = dict(zip(kind.keys, kind.fields or (), strict=True))
            if not fields or type(literal(index)) is not str:
                return kind.element
            # Under a new key lies what was added later, which every field counts among its own.
            return (
                fields.get(literal(index)) or kind.element.intersection(*fields.values()) or UNKNOWN
            )
        if isinstance(kind, Items) and isinstance(index, ast.Slice):
            return one(Items(kind.type, kind.element))
        return element_of(kind, literal(index) if type(literal(index)) is int else None)

    return each(container, picked)


def _rank_after(rank: int | None, index: ast.expr, evaluate: Evaluate) -> int | None:
    if rank is None:
        return None
    if rank == 0 and literal(index) == 0:
        return 0  # Old code indexed its losses.
    tensors = 0
    for part in comma_separated(index):
        if isinstance(part, ast.Slice) or literal(part) is Ellipsis:
            continue
        change = agreed(map(_rank_change, evaluate(part)))
        tensors += not only(evaluate(part), Scalar)
        if change is None or tensors > 1:
            return None
        rank += change
    return rank if rank >= 0 else None


def _rank_change(index: Kind) -> int | None:
    if isinstance(index, Scalar):
        return {"int": -1, "number": -1, "none": 1}.get(index.type)
    if not isinstance(index, Tensor | Array) or index.rank is None or index.dtype is None:
        return None
    return index.rank - 1 if index.dtype == "int" else 1 - index.rank
