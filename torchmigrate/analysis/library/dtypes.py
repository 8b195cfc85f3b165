"""The dtype that an argument names, or that data has."""

import ast

from torchmigrate.analysis.kinds import (
    NONE,
    Array,
    Dtype,
    Items,
    Kind,
    Library,
    Scalar,
    Tensor,
    Value,
)
from torchmigrate.analysis.library.operands import Evaluate, Operands
from torchmigrate.analysis.library.tables import agreed, table
from torchmigrate.analysis.syntax import method_name, receiver

_NAMED: dict[str, Dtype] = table(
    ("float double half bfloat16 float16 float32 float64 float_ single f4 f8", "float"),
    ("int long short char int8 int16 int32 int64 int_ intp intc i4 i8", "int"),
    ("byte uint8 ubyte", "byte"),
    ("bool bool_", "bool"),
)
_OF_SCALARS: dict[str, Dtype] = {"int": "int", "float": "float", "bool": "bool"}


def dtype_named(dotted: str) -> Dtype | None:
    """For `torch.long`, `torch.cuda.LongTensor`, `numpy.int64`, `int` or `"int64"`."""
    name = dotted.rpartition(".")[2]
    if name == "byte" and not dotted.startswith("torch."):
        return "int"  # NumPy's byte is signed.
    return "float" if name == "Tensor" else _NAMED.get(name.removesuffix("Tensor").lower())


def dtype_meant(node: ast.expr | None, evaluate: Evaluate) -> Dtype | None:
    """What an argument such as `torch.long`, `other.dtype` or `other.type()` asks for."""
    if isinstance(node, ast.Attribute) and node.attr == "dtype":
        return dtype_of(evaluate(node.value))
    if isinstance(node, ast.Call) and method_name(node) == "type":
        return dtype_of(evaluate(receiver(node)))
    return agreed(map(_meant_by, evaluate(node)))


def _meant_by(kind: Kind) -> Dtype | None:
    if isinstance(kind, Scalar) and isinstance(kind.constant, str):
        return dtype_named(kind.constant)
    return dtype_named(kind.name) if isinstance(kind, Library) else None


def requested(operands: Operands, default: Dtype | None, index: int | None = None) -> Dtype | None:
    """The dtype of a call's result, which `dtype=` or `out=` overrides."""
    if out := operands.node(None, "out"):
        return dtype_of(operands.evaluate(out))
    if operands.lacks(index, "dtype"):
        return default
    return dtype_meant(operands.node(index, "dtype"), operands.evaluate)


def dtype_of(data: Value) -> Dtype | None:
    """The dtype of a tensor or array, or of one made from these numbers or nested lists."""
    return agreed(map(_dtype_of_kind, data - NONE))


def _dtype_of_kind(kind: Kind) -> Dtype | None:
    if isinstance(kind, Tensor | Array):
        return kind.dtype
    if isinstance(kind, Items):
        return dtype_of(kind.element)
    return _OF_SCALARS.get(kind.type) if isinstance(kind, Scalar) else None
