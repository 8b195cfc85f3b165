"""The number of dimensions that sizes, data and reductions give."""

import ast

from torchmigrate.analysis.kinds import NONE, Array, Items, Kind, Scalar, Tensor, Value, only
from torchmigrate.analysis.library.operands import Evaluate, Operands
from torchmigrate.analysis.library.tables import agreed
from torchmigrate.analysis.syntax import method_name, receiver


def shifted(rank: int | None, change: int) -> int | None:
    return None if rank is None or rank + change < 0 else rank + change


def rank_of(data: Value) -> int | None:
    """The rank of a tensor or array, or of one made from these numbers or nested lists."""
    return agreed(map(_rank_of_kind, data - NONE))


def _rank_of_kind(kind: Kind) -> int | None:
    if isinstance(kind, Tensor | Array):
        return kind.rank
    if isinstance(kind, Items):
        return shifted(rank_of(kind.element), 1)
    return 0 if isinstance(kind, Scalar) else None


def count_of(sizes: ast.expr | None, evaluate: Evaluate) -> int | None:
    """How many sizes or axes one argument holds: `3`, `(2, 3)` or `other.size()`."""
    if isinstance(sizes, ast.Tuple | ast.List):
        return _count_written(sizes.elts)
    if isinstance(sizes, ast.Attribute) and sizes.attr == "shape":
        return rank_of(evaluate(sizes.value))
    if isinstance(sizes, ast.Call) and method_name(sizes) == "size" and not sizes.args:
        return None if sizes.keywords else rank_of(evaluate(receiver(sizes)))
    return agreed(map(_count_of_kind, evaluate(sizes)))


def _count_written(sizes: list[ast.expr]) -> int | None:
    return None if any(isinstance(size, ast.Starred) for size in sizes) else len(sizes)


def _count_of_kind(kind: Kind) -> int | None:
    if isinstance(kind, Items):
        return None if kind.fields is None else len(kind.fields)
    return 1 if isinstance(kind, Scalar) and kind.type in ("int", "number") else None


def rank_of_sizes(operands: Operands) -> int | None:
    """For sizes given one by one or together, as in `view(2, 3)` and `view((2, 3))`."""
    if len(operands.positional) > 1:
        return _count_written(operands.positional)
    return count_of(operands.node(0, "size", "shape"), operands.evaluate)


def rank_of_constructed(operands: Operands) -> int | None:
    """For `torch.FloatTensor(...)` and `x.new(...)`, which take either sizes or data."""
    if len(operands.positional) == 1 and operands.constant(0) in (0, 1):
        return None  # A placeholder, to be resized later.
    if len(operands.positional) > 1 or only(operands.value(0), Scalar):
        return rank_of_sizes(operands)
    data = operands.value(0)
    # A tuple may be a `torch.Size`, and a tensor without dimensions a size.
    if any(isinstance(kind, Items) and kind.type == "tuple" for kind in data):
        return None
    return rank_of(data) or None


def rank_after_reducing(
    rank: int | None, operands: Operands, keep_at: int | None, axis_at: int = 0
) -> int | None:
    keeps = operands.constant(keep_at, "keepdim", "keepdims", default=False)
    if keeps is not False:
        return rank if keeps is True else None
    if operands.constant(axis_at, "dim", "axis", default=None) is None:
        return 0
    axis = operands.node(axis_at, "dim", "axis")
    if any(scalar.type == "bool" for scalar in only(operands.evaluate(axis), Scalar)):
        return 0  # `x.std(False)`
    count = count_of(axis, operands.evaluate) if rank is not None else None
    return shifted(rank, -count) if count else None
