"""The calls that decide a tensor's device: those that make it and those that move it."""

import ast
import re
from typing import TypeGuard

from torchmigrate.analysis.kinds import Array, Items, only
from torchmigrate.analysis.names import qualified_name
from torchmigrate.analysis.syntax import argument, is_method_call, keyword, unpacked_dicts
from torchmigrate.analysis.torch_names import CPU_TYPES
from torchmigrate.analysis.values import library_name, value_of

FROM_SIZES = ("zeros", "ones", "empty", "full", "eye", "arange", "range", "linspace", "logspace",
              "rand", "randn", "randint", "randperm", "hann_window", "hamming_window")  # fmt: skip
FROM_DATA = ("from_numpy", "tensor", "as_tensor")


def factory_name(node: ast.AST) -> str | None:
    """`zeros` for `torch.zeros(...)`, and so on for the calls that make a tensor on the CPU."""
    if not isinstance(node, ast.Call) or keyword(node, "device") or keyword(node, "out"):
        return None
    dotted = library_name(node.func) or ""
    module, _, name = dotted.rpartition(".")
    if module != "torch" or unpacked_dicts(node):
        return None
    if name in ("tensor", "as_tensor"):
        # Given a tensor, they keep its device.
        data = value_of(argument(node, 0, "data"))
        is_plain = bool(only(data, Items)) or bool(only(data, Array))
        return name if is_plain else None
    return name if name in (*FROM_SIZES, *FROM_DATA) or dotted in CPU_TYPES else None


def cpu_type_of(node: ast.AST) -> str | None:
    """`torch.FloatTensor` for `x.type(torch.FloatTensor)`, which moves `x` to the CPU."""
    if not is_method_call(node, "type") or len(node.args) != 1:
        return None
    [wanted] = node.args
    name = str(wanted.value) if isinstance(wanted, ast.Constant) else library_name(wanted) or ""
    return name if name in CPU_TYPES else None


def is_move(node: ast.AST | None) -> TypeGuard[ast.Call]:
    """Whether this is a method call that may put its receiver on another device than the CPU."""
    if not is_method_call(node, "to", "type"):
        return is_method_call(node, "cuda", "type_as")
    target = argument(node, 0, "device")
    if target is None or cpu_type_of(node):
        return False
    is_dtype = isinstance(target, ast.Attribute) and target.attr == "dtype"
    return not (is_dtype or re.fullmatch(r"torch\.[a-z]+\d*", qualified_name(target) or ""))
