"""Ways in which the result of a tensor's method follows from the tensor and the arguments."""

import ast
from collections.abc import Callable

from torchmigrate.analysis.kinds import (
    FLOAT,
    INT,
    NUMBER,
    STR,
    TENSOR,
    UNKNOWN,
    Array,
    Dtype,
    Made,
    Scalar,
    Tensor,
    Value,
    each,
    items,
    one,
    only,
    tuple_of,
)
from torchmigrate.analysis.library.dtypes import dtype_meant, dtype_of, requested
from torchmigrate.analysis.library.operands import Operands
from torchmigrate.analysis.library.operators import binary
from torchmigrate.analysis.library.ranks import (
    rank_after_reducing,
    rank_of,
    rank_of_sizes,
)
from torchmigrate.analysis.syntax import NOT_LITERAL, argument, last_name, literal, parent

Rule = Callable[[Tensor, Operands], Value]
DtypeRule = Callable[[Tensor, Operands], Dtype | None]
RankRule = Callable[[Tensor, Operands], int | None]


def gives(dtype: DtypeRule | Dtype | None, rank: RankRule | int | None) -> Rule:
    return lambda owner, operands: one(
        Tensor(
            dtype(owner, operands) if callable(dtype) else dtype,
            rank(owner, operands) if callable(rank) else rank,
        )
    )


def always(value: Value) -> Rule:
    return lambda owner, operands: value


def kept(owner: Tensor, operands: Operands) -> Dtype | None:
    return owner.dtype


def kept_or_requested(owner: Tensor, operands: Operands) -> Dtype | None:
    return requested(operands, owner.dtype)


def summed(owner: Tensor, operands: Operands) -> Dtype | None:
    return requested(operands, owner.dtype if owner.dtype in ("float", None) else "int")


def multiplied(owner: Tensor, operands: Operands) -> Dtype | None:
    """A matrix product takes no bools, so comparisons are cast for it."""
    return "byte" if owner.dtype == "comparison" else owner.dtype


def clamped(owner: Tensor, operands: Operands) -> Dtype | None:
    if owner.dtype in ("bool", "comparison"):
        return None
    bounds = filter(None, (operands.node(0, "min"), operands.node(1, "max")))
    if owner.dtype == "float" or all(dtype_of(operands.evaluate(b)) == "int" for b in bounds):
        return owner.dtype
    return None


def tested(owner: Tensor, operands: Operands) -> Dtype | None:
    """`any` and `all` keep uint8."""
    return owner.dtype if owner.dtype in ("byte", "comparison", None) else "bool"


def same_rank(owner: Tensor, operands: Operands) -> int | None:
    return owner.rank


def of_sizes(owner: Tensor, operands: Operands) -> int | None:
    return rank_of_sizes(operands)


def of_argument(index: int, *names: str) -> RankRule:
    return lambda owner, operands: rank_of(operands.value(index, *names))


def reduced(keep_at: int, axis_at: int = 0) -> RankRule:
    def rank(owner: Tensor, operands: Operands) -> int | None:
        left = rank_after_reducing(owner.rank, operands, keep_at, axis_at)
        has_axis = operands.node(axis_at, "dim")
        return None if has_axis and operands.written_before("0.2") else left

    return rank


def flattened(owner: Tensor, operands: Operands) -> int | None:
    start = operands.constant(0, "start_dim", default=0)
    reaches_end = operands.constant(1, "end_dim", default=-1) == -1
    return start + 1 if reaches_end and type(start) is int and start >= 0 else None


def operator(operator: ast.AST) -> Rule:
    def result(owner: Tensor, operands: Operands) -> Value:
        # The old `add(alpha, other)` has its tensor last.
        other = operands.value(max(len(operands.positional) - 1, 0), "other", "exponent")
        rounds = operands.constant(None, "rounding_mode", default=None)
        if rounds is NOT_LITERAL:
            return TENSOR
        applied = ast.FloorDiv() if rounds else operator
        return binary(one(owner), applied, other, operands.call)

    return result


def with_indices(rank: RankRule) -> Rule:
    def result(owner: Tensor, operands: Operands) -> Value:
        left = rank(owner, operands)
        return tuple_of(one(Tensor(owner.dtype, left)), one(Tensor("int", left)))

    return result


def extreme(owner: Tensor, operands: Operands) -> Value:
    """`max` and `min`: of everything, along a dimension, or of two tensors."""
    if operands.lacks(0, "dim", "axis", "other"):
        return one(Tensor(owner.dtype, 0))
    along = with_indices(reduced(1))(owner, operands)
    if operands.node(1, "dim", "axis", "keepdim") or is_unpacked(operands.call):
        return along

    def against(kind: object) -> Value:
        if isinstance(kind, Tensor):
            return binary(one(owner), ast.Add(), one(kind), operands.call)
        return along if isinstance(kind, Scalar) else UNKNOWN

    return each(operands.value(0, "other"), against)


def is_unpacked(call: ast.Call) -> bool:
    """Whether the call stands in `a, b = call`."""
    statement = parent(call)
    target = statement.targets[0] if isinstance(statement, ast.Assign) else None
    return isinstance(target, ast.Tuple) and len(target.elts) == 2


def converted(owner: Tensor, operands: Operands) -> Value:
    first = operands.node(0)
    if operands.node(None, "dtype") or first is None:
        return one(Tensor(requested(operands, owner.dtype), owner.rank))
    if len(operands.positional) > 1 and not only(operands.value(1), Scalar):
        return one(Tensor(dtype_meant(operands.node(1), operands.evaluate), owner.rank))
    is_looked_up = isinstance(first, ast.Call) and literal(argument(first, 1)) == "device"
    if is_looked_up or (last_name(first) or "").lower().endswith("device"):
        return one(owner)
    target = operands.evaluate(first)
    if all(isinstance(kind, Made | Scalar) for kind in target) and not operands.node(1):
        return one(owner)
    dtype = dtype_of(target) if only(target, Tensor) else dtype_meant(first, operands.evaluate)
    return one(Tensor(dtype, owner.rank))


def retyped(owner: Tensor, operands: Operands) -> Value:
    if operands.lacks(0, "dtype", "new_type"):
        return STR
    wanted = operands.node(0, "dtype", "new_type")
    return one(Tensor(dtype_meant(wanted, operands.evaluate), owner.rank))


def viewed(owner: Tensor, operands: Operands) -> Value:
    first = operands.node(0, "dtype")
    reinterprets = len(operands.positional) < 2 and (
        last_name(first or operands.call) == "dtype" or dtype_meant(first, operands.evaluate)
    )
    return TENSOR if reinterprets else one(Tensor(owner.dtype, rank_of_sizes(operands)))


def where(owner: Tensor, operands: Operands) -> Value:
    if operands.lacks(0, "input", "condition"):
        return items("tuple", one(Tensor("int", 1)))
    dtype = dtype_of(operands.value(0, "input"))
    is_agreed = dtype is not None and dtype == dtype_of(operands.value(1, "other"))
    return one(Tensor(dtype)) if is_agreed else TENSOR


def meshgrid(owner: Tensor, operands: Operands) -> Value:
    """All its inputs have one dtype."""
    return items("tuple", one(Tensor(owner.dtype)))


def nonzero(owner: Tensor, operands: Operands) -> Value:
    as_tuple = operands.constant(None, "as_tuple", default=False)
    if as_tuple is False:
        return one(Tensor("int", 2))
    return items("tuple", one(Tensor("int", 1))) if as_tuple is True else UNKNOWN


def unique(owner: Tensor, operands: Operands) -> Value:
    extras = [
        operands.constant(at, name, default=False)
        for at, name in enumerate(("return_inverse", "return_counts"), start=1)
    ]
    if not all(type(wanted) is bool for wanted in extras):
        return UNKNOWN
    distinct = one(Tensor(owner.dtype, 1 if operands.lacks(3, "dim") else None))
    return tuple_of(distinct, *[one(Tensor("int"))] * sum(extras)) if any(extras) else distinct


def item(owner: Tensor | Array, operands: Operands) -> Value:
    return {"float": FLOAT, "int": INT, "byte": INT}.get(owner.dtype or "", NUMBER)


def as_lists(owner: Tensor | Array, operands: Operands) -> Value:
    if owner.rank is None:
        return items("list", UNKNOWN)
    nested = item(owner, operands)
    for _ in range(owner.rank):
        nested = items("list", nested)
    return nested
