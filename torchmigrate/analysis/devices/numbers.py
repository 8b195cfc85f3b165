"""The number that `get_device()` gives: that of a tensor's GPU, or -1 on the CPU."""

import ast

from torchmigrate.analysis import calls, flow
from torchmigrate.analysis.classes import defines_method
from torchmigrate.analysis.devices.repeating import holds_the_same_at
from torchmigrate.analysis.names import qualified_name
from torchmigrate.analysis.syntax import (
    argument,
    literal,
    method_name,
    names_under,
    project_of,
    receiver,
)
from torchmigrate.analysis.values import is_tensor

_OFF_CPU: dict[tuple[type, object], bool] = {
    (ast.GtE, 0): True, (ast.Gt, -1): True, (ast.NotEq, -1): True,
    (ast.Lt, 0): False, (ast.LtE, -1): False, (ast.Eq, -1): False,
}  # fmt: skip


def tensor_asked(node: ast.AST | None) -> ast.expr | None:
    """`x` in `x.get_device()` and `torch.get_device(x)`."""
    if not isinstance(node, ast.Call):
        return None
    if name := qualified_name(node.func):
        return argument(node, 0, "input") if name == "torch.get_device" else None
    is_bare = method_name(node) == "get_device" and not node.args and not node.keywords
    return receiver(node) if is_bare and not _is_own_method(node) else None


def _is_own_method(call: ast.Call) -> bool:
    """Where the project has such a method, an object of unknown origin may run it."""
    if not defines_method(project_of(call), "get_device"):
        return False
    made = (node for node, _ in flow.producers(receiver(call)))
    return bool(calls.sites(call)) or not any(map(is_tensor, made))


def tensor_compared(test: ast.AST | None, *, off_cpu: bool) -> ast.expr | None:
    """`x` in `x.get_device() >= 0`, or else in its opposite; also through a variable."""
    if type(test) is not ast.Compare or len(test.ops) > 1:
        return None
    bound = literal(test.comparators[0])
    if type(bound) is not int or _OFF_CPU.get((type(test.ops[0]), bound)) is not off_cpu:
        return None
    tensor = tensor_asked(flow.sole_origin(test.left) or test.left)
    is_same = tensor and all(holds_the_same_at(name, test) for name in names_under(tensor))
    return tensor if is_same else None
