"""`get_device()` calls whose number only ever serves as a device."""

import ast

from torchmigrate.analysis import flow
from torchmigrate.analysis.devices.numbers import tensor_asked
from torchmigrate.analysis.devices.takers import final_uses, is_given_as_device
from torchmigrate.rewriting import Edit, replace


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
