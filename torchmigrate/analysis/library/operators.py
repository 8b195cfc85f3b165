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
from torchmigrate.analysis.library.dtypes import dtype_of
from torchmigrate.analysis.library.indexing import element
from torchmigrate.analysis.library.ranks import rank_of
from torchmigrate.analysis.syntax import project_of

_WIDEST_FIRST: tuple[Dtype, ...] = ("int", "byte", "comparison", "bool")
_BITWISE = (ast.BitAnd, ast.BitOr, ast.BitXor)


def unary(operator: ast.unaryop, operand: Value) -> Value:
    def result(kind: Kind) -> Value:
        if isinstance(kind, Scalar):
            return _numbers(kind, ast.Sub(), kind)
        return one(kind) if isinstance(kind, Tensor | Array) else UNKNOWN

    return each(operand, result)


def binary(left: Value, operator: ast.AST, right: Value, node: ast.AST) -> Value:
    if NONE not in (left, right):
        left, right = left - NONE, right - NONE  # An optional operand is tested first.
    return union([_combined(first, operator, second, node) for first in left for second in right])


def _combined(left: Kind, operator: ast.AST, right: Kind, node: ast.AST) -> Value:
    compares = isinstance(operator, ast.cmpop)
    if isinstance(left, Scalar) and left.type == "str" and not compares:
        return STR
    if left in NONE or right in NONE:
        return BOOL if compares else NOTHING
    if isinstance(left, Items) and isinstance(operator, ast.Mult):
        return items(left.type, left.element)
    if isinstance(left, Items) and isinstance(operator, ast.Add) and type(right) is not Array:
        return items(left.type, left.element | element(one(right)))
    if isinstance(left, Scalar) and isinstance(right, Scalar):
        return _numbers(left, operator, right)
    if left in UNKNOWN and isinstance(operator, ast.Mod):
        return UNKNOWN  # It may be a format string.
    if isinstance(left, Tensor) or isinstance(right, Tensor):
        dtype = "comparison" if compares else _tensor_dtype(left, operator, right, node)
        return one(Tensor(dtype, _rank(left, operator, right)))
    if isinstance(left, Array | Scalar | Items) and isinstance(right, Array | Scalar | Items):
        is_array = Array in (type(left), type(right))
        array = Array(_array_dtype(left, operator, right), _rank(left, operator, right))
        return one(array) if is_array else UNKNOWN
    return UNKNOWN


def _numbers(left: Scalar, operator: ast.AST, right: Scalar) -> Value:
    types = {left.type, right.type}
    if isinstance(operator, ast.cmpop) or (types == {"bool"} and isinstance(operator, _BITWISE)):
        return BOOL
    if types & {"str", "bytes"}:
        return STR if "str" in types else UNKNOWN
    if "float" in types:
        return FLOAT
    if isinstance(operator, ast.Pow) and isinstance(right.constant, int) and right.constant < 0:
        return FLOAT
    # Python 2 divided integers to an integer.
    return NUMBER if "number" in types or isinstance(operator, ast.Div) else INT


def _tensor_dtype(left: Kind, operator: ast.AST, right: Kind, node: ast.AST) -> Dtype | None:
    if isinstance(node, ast.AugAssign) and isinstance(left, Tensor) and left.dtype:
        return left.dtype
    if any(isinstance(side, Tensor | Array) and side.dtype == "float" for side in (left, right)):
        return "float"
    dtype = _whole_dtype(left, right)
    if isinstance(operator, ast.Div) and not project_of(node).written_before("1.7"):
        return "float" if not project_of(node).may_predate("1.7") else None
    if dtype is None and "float" in (dtype_of(one(left)), dtype_of(one(right))):
        # A Python float did not always make the result a float.
        return "float" if not project_of(node).may_predate("1.5") else None
    return dtype


def _array_dtype(left: Kind, operator: ast.AST, right: Kind) -> Dtype | None:
    if isinstance(operator, ast.cmpop):
        return "bool"
    if "float" in (dtype_of(one(left)), dtype_of(one(right))):
        return "float"
    return None if isinstance(operator, ast.Div) else _whole_dtype(left, right)


def _whole_dtype(left: Kind, right: Kind) -> Dtype | None:
    """The dtype of a result, if neither side can be a float."""
    dtypes = [dtype_of(one(side)) for side in (left, right)]
    if None in dtypes or "float" in dtypes:
        return None
    if "byte" in dtypes and "int" in dtypes:
        whole = (left, right)[dtypes.index("int")]
        # A number does not widen uint8, and a tensor does only if it has dimensions.
        return "byte" if isinstance(whole, Scalar) else "int" if rank_of(one(whole)) else None
    return next(dtype for dtype in _WIDEST_FIRST if dtype in dtypes)


def _rank(left: Kind, operator: ast.AST, right: Kind) -> int | None:
    first, second = rank_of(one(left)), rank_of(one(right))
    if first is None or second is None:
        return None
    has_vector = isinstance(operator, ast.MatMult) and min(first, second) == 1
    return max(first, second) - has_vector
