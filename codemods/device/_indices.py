"""`get_device()` calls whose number only ever serves as a device."""

import ast

from torchmigrate.analysis import calls, flow
from torchmigrate.analysis.classes import defines_method
from torchmigrate.analysis.devices.takers import final_uses, is_given_as_device
from torchmigrate.analysis.names import qualified_name
from torchmigrate.analysis.syntax import argument, method_name, project_of, receiver
from torchmigrate.analysis.values import is_tensor
from torchmigrate.rewriting import Edit, replace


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


def as_device(node: ast.AST | None) -> Edit | None:
    """The edit from `x.get_device()` to `x.device`, if nothing needs the number."""
    tensor = tensor_asked(node)
    if tensor is None or not isinstance(node, ast.Call):
        return None
    only_places = all(map(is_given_as_device, final_uses(node)))
    return replace(node, "{tensor}.device", tensor=tensor) if only_places else None


def tensor_devices_for(index: ast.expr) -> list[Edit]:
    """The edits that turn an index into a tensor's device; none unless it always is one."""
    edits = [as_device(made) for made, _ in flow.producers(index)]
    return [edit for edit in edits if edit] if all(edits) else []
