"""What NumPy gives."""

from torchmigrate.analysis.kinds import ARRAY, NUMBER, UNKNOWN, Array, Value, items, one
from torchmigrate.analysis.library.operands import Operands

_NOT_ARRAYS = {"load", "save", "shape", "where", "unique", "nonzero", "meshgrid", "split", "eig"}


def function(dotted: str, operands: Operands) -> Value | None:
    name = dotted.rpartition(".")[2]
    return None if name in _NOT_ARRAYS or not name.islower() else ARRAY


def method(owner: Array, name: str, operands: Operands) -> Value:
    if name == "item":
        return NUMBER
    if name == "tolist":
        return items("list", UNKNOWN)
    return one(Array(owner.dtype)) if name in ("copy", "reshape", "transpose") else ARRAY
