"""How the move of a tensor, of a container of them, or of one that is edited is written."""

import ast

from torchmigrate.analysis import flow
from torchmigrate.analysis.devices.weights import DeviceOf
from torchmigrate.analysis.kinds import NONE, UNKNOWN, Items, Tensor, only, some
from torchmigrate.analysis.scopes import running_scope, scope_of, unused_name
from torchmigrate.analysis.syntax import (
    is_compound,
    is_repeatable,
    method_called_on,
    statement_of,
    statements_before,
)
from torchmigrate.analysis.values import value_of
from torchmigrate.rewriting import Edit, insert_before, replace
from torchmigrate.rewriting.templates import Filling


def moved_to(tensor: ast.expr, device: DeviceOf | Filling) -> Edit:
    place = device.text if isinstance(device, DeviceOf) else device
    return replace(tensor, "{tensor}.to({device})", tensor=tensor, device=place)


def moved_beside(tensor: ast.expr, leader: ast.AST) -> Edit:
    return moved_to(tensor, DeviceOf(ast.unparse(leader)))


def value_moved(node: ast.expr, device: DeviceOf, is_one: bool) -> Edit | None:
    """`is_one` says that the use shows it, where the value cannot be followed."""
    if device.tensor == ast.unparse(node):
        return None
    value = value_of(node)
    if is_one and method_called_on(node):
        value = value - {*some(value, Items)}
    if is_one and _is_set_on_first_use(node):
        value = value - NONE
    if value >= NONE and not is_one:
        return None
    if only(value - UNKNOWN if is_one else value, Tensor) or (is_one and value == UNKNOWN):
        return moved_to(node, device)
    containers = only(value - UNKNOWN, Items)
    if not containers or not all(only(kind.element - UNKNOWN, Tensor) for kind in containers):
        return None
    shapes = {"record" if kind.keys and kind.type == "tuple" else kind.type for kind in containers}
    return _each_moved(node, device, shapes)


def _is_set_on_first_use(read: ast.expr) -> bool:
    """Whether an earlier statement of the block is `if x is None: x = ...`."""
    name = ast.unparse(read)
    return any(
        isinstance(check, ast.If)
        and ast.unparse(check.test).split(" or ")[0] == f"{name} is None"
        and any(ast.unparse(each).startswith(f"{name} = ") for each in check.body)
        for check in statements_before(statement_of(read))
    )


def _each_moved(node: ast.expr, device: DeviceOf, shapes: set[str]) -> Edit | None:
    each = "{name}.to({device}) for {name} in {items}"
    if shapes == {"dict"}:
        template = "{{key}: {name}.to({device}) for {key}, {name} in {items}.items()}"
    elif shapes == {"record"} and is_repeatable(node):
        template = "{items}._make(" + each + ")"
    elif shapes.isdisjoint(("dict", "record")):
        template = f"[{each}]" if shapes == {"list"} else f"tuple({each})"
    else:
        return None
    name, key = unused_name("t", node), unused_name("key", node)
    return replace(node, template, name=name, key=key, device=device.text, items=node)


def rebound(operand: ast.expr, device: DeviceOf) -> Edit | None:
    """A tensor that is changed in place must be replaced first, or the change goes to a copy."""
    statement = statement_of(operand)
    if not is_repeatable(operand) or is_compound(statement):
        return None
    if isinstance(operand, ast.Subscript) and not only(value_of(operand.value), Items):
        return None
    is_borrowed = isinstance(operand, ast.Name) and any(
        isinstance(holder, ast.arg) or running_scope(holder) is not running_scope(operand)
        for holder in flow.bindings_of(operand)
    )
    if is_borrowed or scope_of(operand) is not scope_of(statement):
        return None
    template = "{tensor} = {tensor}.to({device})"
    return insert_before(statement, template, tensor=ast.unparse(operand), device=device.text)
