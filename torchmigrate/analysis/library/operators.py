"""What arithmetic and comparisons give."""

import ast

from torchmigrate.analysis.kinds import (
    BOOL,
    FLOAT,
    INT,
    NONE,
    NOTHING,
    NUMBER,
    STR,
    UNKNOWN,
    Array,
    Dtype,
    Items,
    Kind,
    Scalar,
    Tensor,
    Value,
    each,
    items,
    one,
    union,
)

_WIDEST_FIRST: tuple[Dtype, ...] = ("int", "byte", "comparison", "bool")


def unary(operator: ast.unaryop, operand: Value) -> Value:
    def result(kind: Kind) -> Value:
        if isinstance(kind, Scalar):
            return _numbers(kind, ast.Sub(), kind)
        return one(kind) if isinstance(kind, Tensor | Array) else UNKNOWN

    return each(operand, result)


def binary(left: Value, operator: ast.AST, right: Value, node: ast.AST) -> Value:
    return union([combined(first, operator, second) for first in left for second in right])


def combined(left: Kind, operator: ast.AST, right: Kind) -> Value:
    if isinstance(left, Scalar) and left.type == "str" and not isinstance(operator, ast.cmpop):
        return STR
    if left in NONE or right in NONE:
        return BOOL if isinstance(operator, ast.cmpop) else NOTHING
    if isinstance(left, Tensor) or isinstance(right, Tensor):
        dtype = "comparison" if isinstance(operator, ast.cmpop) else _dtype(left, right)
        return one(Tensor(dtype, _rank(left, operator, right)))
    if isinstance(left, Array) or isinstance(right, Array):
        if not isinstance(left, Array | Scalar) or not isinstance(right, Array | Scalar):
            return UNKNOWN
        dtype = "float" if isinstance(operator, ast.Div) else _dtype(left, right)
        return one(Array("bool" if isinstance(operator, ast.cmpop) else dtype))
    if isinstance(left, Scalar) and isinstance(right, Scalar):
        return _numbers(left, operator, right)
    if isinstance(left, Items) and isinstance(operator, ast.Add | ast.Mult):
        added = right.element if isinstance(right, Items) else UNKNOWN
        return items(left.type, left.element | added if type(operator) is ast.Add else left.element)
    return UNKNOWN


def _numbers(left: Scalar, operator: ast.AST, right: Scalar) -> Value:
    types = {left.type, right.type}
    if isinstance(operator, ast.cmpop):
        return BOOL
    if types & {"str", "bytes"}:
        return STR if "str" in types else UNKNOWN
    if "float" in types:
        return FLOAT
    # Python 2 divided integers to an integer.
    return NUMBER if "number" in types or isinstance(operator, ast.Div) else INT


def _dtype(left: Kind, right: Kind) -> Dtype | None:
    dtypes = [side.dtype for side in (left, right) if isinstance(side, Tensor | Array)]
    if "float" in dtypes:
        return "float"
    others = [side for side in (left, right) if not isinstance(side, Tensor | Array)]
    if None in dtypes or any(side not in INT and not _is_whole(side) for side in others):
        return None
    return next(dtype for dtype in _WIDEST_FIRST if dtype in dtypes)


def _is_whole(kind: Kind) -> bool:
    return isinstance(kind, Scalar) and kind.type in ("int", "bool")


def _rank(left: Kind, operator: ast.AST, right: Kind) -> int | None:
    ranks = [
        0 if isinstance(side, Scalar) else getattr(side, "rank", None) for side in (left, right)
    ]
    known = [rank for rank in ranks if rank is not None]
    return max(known) if len(known) == 2 and not isinstance(operator, ast.MatMult) else None
