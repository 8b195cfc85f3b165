"""The device that code already holds at some place."""

import ast
from collections.abc import Sequence

from torchmigrate.analysis import flow
from torchmigrate.analysis.devices.hardcoded import guarded_placements, hard_codes_a_model
from torchmigrate.analysis.devices.repeating import is_valid_at
from torchmigrate.analysis.devices.settings import setting_on, sources_of_setting
from torchmigrate.analysis.devices.spellings import is_cuda_name, is_device_object
from torchmigrate.analysis.devices.takers import device_argument, is_known_device
from torchmigrate.analysis.kinds import Tensor, some
from torchmigrate.analysis.memo import memo
from torchmigrate.analysis.names import calls_in
from torchmigrate.analysis.readers import readers
from torchmigrate.analysis.scopes import owning_scope
from torchmigrate.analysis.syntax import (
    ancestors,
    assigned_value,
    call_of,
    enclosing_def,
    is_read,
    last_name,
    literal,
    parent,
    source_of,
    targets_of,
)
from torchmigrate.analysis.values import value_of
from torchmigrate.sources.source import Source


def device_in_scope(at: ast.AST) -> str | None:
    """The nearest variable that holds the program's device, unless there are several."""
    by_scope: dict[ast.AST | None, set[str]] = {}
    for holder in _holders(source_of(at)):
        if is_valid_at(holder, at) and _is_the_accelerator(holder):
            by_scope.setdefault(owning_scope(_root(holder), at), set()).add(_code(holder))
    nearest = next((by_scope[scope] for scope in (*ancestors(at), None) if scope in by_scope), ())
    return next(iter(nearest)) if len(nearest) == 1 else None


def _code(node: ast.AST) -> str:
    return node.arg if isinstance(node, ast.arg) else ast.unparse(node)


def _root(node: ast.AST) -> str:
    return _code(node).partition(".")[0]


def is_dotted(node: ast.AST) -> bool:
    return isinstance(node, ast.Name) or (isinstance(node, ast.Attribute) and is_dotted(node.value))


@memo
def _holders(source: Source) -> Sequence[ast.AST]:
    """Variables that are given a device, or that torch is given as one."""
    index = source.index
    found: list[ast.AST] = []
    for call in calls_in(source, "torch.device"):
        found += variables_given(call)
    for node in guarded_placements(source):
        found += variables_given(node) if is_cuda_name(node) else ()
    takers = [
        *map(call_of, index.attributes.get("to", ())),
        *map(parent, index.keywords.get("device", ())),
    ]
    given = [device_argument(call) for call in takers if isinstance(call, ast.Call)]
    found += [node for node in given if node and is_dotted(node) and _holds_device(node)]
    found += filter(_is_device_parameter, index.declarations.get("device", ()))
    known = {_code(node) for node in found}
    for store in index.attributes.get("device", ()):
        value = assigned_value(store)
        found += [store] if not is_read(store) and value and _code(value) in known else ()
    distinct = {(_code(node), enclosing_def(node)): node for node in reversed(found)}
    return list(distinct.values())


def variables_given(value: ast.AST) -> list[ast.expr]:
    while isinstance(parent(value), ast.IfExp):
        value = parent(value)
    return [*filter(is_dotted, targets_of(parent(value)))]


def _holds_device(node: ast.expr) -> bool:
    """`x.device` may be any tensor's."""
    if isinstance(node, ast.Attribute) and node.attr == "device":
        return any(sources_of_setting(node)) and not some(value_of(node.value), Tensor)
    return is_known_device(node)


def _is_device_parameter(binding: ast.AST) -> bool:
    if not isinstance(binding, ast.arg):
        return False
    given = [node for node, _ in flow.assigned(binding) if node]
    return any(
        is_device_object(made) for node in given for made, _ in flow.producers(node) if made
    ) or not (given or readers(binding))


def _given_to(holder: ast.AST) -> Sequence[ast.AST | None]:
    return [holder] if is_read(holder) else [node for node, _ in flow.assigned(holder)]


@memo
def _is_the_accelerator(holder: ast.AST) -> bool:
    """Whether what was on CUDA stays there when it follows this variable."""
    given = [node for node in _given_to(holder) if node]
    makers = [made for node in given for made, _ in flow.producers(node) if made]
    if any(_is_of_a_tensor(made) for made in makers):
        return False
    names = {name for node in given for name in setting_on(node, "cuda")}
    if "cpu" not in names or None in names:
        return None not in names
    is_fixed = all(
        literal(device_argument(made) if isinstance(made, ast.Call) else made) == "cpu"
        for made in makers
    )
    return not is_fixed and not hard_codes_a_model(source_of(holder))


def _is_of_a_tensor(node: ast.AST) -> bool:
    """Such a device is where one tensor is, which may be the very one that is being moved."""
    return last_name(node) == "device" and not any(sources_of_setting(node))
