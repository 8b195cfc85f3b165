"""The calls that decide a tensor's device: those that make it and those that move it."""

import ast
import re
from typing import TypeGuard

from torchmigrate.analysis.kinds import Array, Items, Library, Scalar, Tensor, only, some
from torchmigrate.analysis.syntax import (
    argument,
    is_method_call,
    keyword,
    last_name,
    method_name,
    unpacked_dicts,
)
from torchmigrate.analysis.tensors.usage import is_tensor_elsewhere
from torchmigrate.analysis.torch_names import CPU_TYPES
from torchmigrate.analysis.values import library_name, value_of

FROM_SIZES = ("zeros", "ones", "empty", "full", "eye", "arange", "range", "linspace", "logspace",
              "rand", "randn", "randint", "randperm", "hann_window", "hamming_window",
              "bartlett_window", "blackman_window", "triu_indices", "tril_indices")  # fmt: skip
FROM_DATA = ("from_numpy", "tensor", "as_tensor")


def factory_name(node: ast.AST) -> str | None:
    """`zeros` for `torch.zeros(...)`, and so on for the calls that make a tensor on the CPU."""
    name = _made_without_device(node)
    if name in ("tensor", "as_tensor") and isinstance(node, ast.Call):
        # Given a tensor, they keep its device.
        data = value_of(argument(node, 0, "data"))
        return name if bool(only(data, Items)) or bool(only(data, Array)) else None
    return name


def may_make_cpu_tensor(call: ast.Call) -> bool:
    """Also `torch.tensor` of a number, and of whatever nothing shows to be a tensor."""
    if _made_without_device(call) != "tensor":
        return bool(factory_name(call))
    data = argument(call, 0, "data")
    if data is None or (isinstance(data, ast.BinOp) and not only(value_of(data), Scalar)):
        return False
    return not some(value_of(data), Tensor) and not is_tensor_elsewhere(data)


def _made_without_device(node: ast.AST) -> str | None:
    if not isinstance(node, ast.Call) or keyword(node, "device") or keyword(node, "out"):
        return None
    dotted = library_name(node.func) or ""
    module, _, name = dotted.rpartition(".")
    if module != "torch" or unpacked_dicts(node):
        return None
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
    return target is not None and not cpu_type_of(node) and not _is_dtype(target, node)


def _is_dtype(target: ast.expr, cast: ast.Call) -> bool:
    name = (last_name(target) or "").lower()
    if name.endswith("device"):
        return False
    # Old code also calls a tensor type `dtype`, but only `type` takes one.
    if name.endswith("dtype") and method_name(cast) == "to":
        return True
    if isinstance(target, ast.Attribute) and target.attr == "dtype":
        return True
    kinds = only(value_of(target), Library)
    return bool(kinds) and all(re.fullmatch(r"torch\.[a-z]+\d*", kind.name) for kind in kinds)
