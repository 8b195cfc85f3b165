"""Which expressions share a tensor's memory, and which uses change it in place."""

import ast
from collections.abc import Iterator
from typing import TypeGuard

from torchmigrate.analysis.flow import origins
from torchmigrate.analysis.kinds import Made, some
from torchmigrate.analysis.names import is_call_of
from torchmigrate.analysis.readers import readers
from torchmigrate.analysis.scopes import definitions, may_be_parameter
from torchmigrate.analysis.syntax import (
    Def,
    argument,
    call_given,
    call_of,
    is_method_call,
    is_read,
    literal,
    method_called_on,
    method_name,
    parent,
    receiver,
    returned,
    user_of,
)
from torchmigrate.analysis.tensors.gradients import is_without_grad
from torchmigrate.analysis.tensors.operations import MAY_BE_VIEWS, VIEWS
from torchmigrate.analysis.torch_names import WRAPPERS
from torchmigrate.analysis.values import value_of

_SHARING_METHODS = MAY_BE_VIEWS | {"detach", "float", "numpy"}
_SHARING_FUNCTIONS = ("torch.from_numpy", "torch.as_tensor", *WRAPPERS)
_SET_FLAGS = ("requires_grad_", "detach_", "share_memory_")


def storage_of(node: ast.expr) -> ast.Name | ast.Attribute | None:
    """The variable whose memory an expression may share; None for a new tensor."""
    if shared := _shared_with(node):
        return storage_of(shared)
    if isinstance(node, ast.Call):
        results = (part.node for part in origins(node) or () if not part.path)
        return next((each for each in results if isinstance(each, ast.Attribute)), None)
    return node if isinstance(node, ast.Name | ast.Attribute) else None


def views_around(node: ast.AST) -> Iterator[ast.AST]:
    """The expression, and those around it that may share its memory."""
    yield node
    user = user_of(node)
    if _shared_with(user) is node and (isinstance(user, ast.Call) or is_read(user)):
        yield from views_around(user)


def _shared_with(node: ast.AST) -> ast.expr | None:
    if isinstance(node, ast.Subscript) or (isinstance(node, ast.Attribute) and node.attr == "data"):
        return node.value
    if is_call_of(node, *_SHARING_FUNCTIONS):
        return argument(node, 0)
    return receiver(node) if is_method_call(node, *_SHARING_METHODS) else None


def views_returned(function: Def) -> list[ast.expr]:
    """Its results that are views, or inputs as they came. One that it writes to is meant to be."""
    return list(filter(_is_view, returned(function)))


def _is_view(result: ast.expr) -> bool:
    if isinstance(result, ast.Name) and may_be_parameter(result):
        return not any(is_written_to(use) for it in definitions(result) for use in readers(it))
    made = [node for node, _ in origins(result) or ()]
    return not VIEWS.isdisjoint(map(method_name, [result, *made]))


def is_stored_into(use: ast.AST) -> bool:
    """Whether the expression is `x` in `x[i] = ...` or in `x += ...`."""
    above = parent(use)
    if isinstance(above, ast.Subscript):
        return above.value is use and not is_read(above)
    return isinstance(above, ast.AugAssign) and above.target is use


def is_in_place(call: ast.AST | None) -> TypeGuard[ast.Call]:
    """Whether it is a method call such as `x.add_(y)`."""
    name = method_name(call) or ""
    return name.endswith("_") and not name.endswith("__")


def is_written_to(use: ast.AST) -> bool:
    """Whether it, or a part of it, is stored into or changed by an in-place method or `out=`."""
    above = parent(use)
    if type(above) is ast.Subscript:
        return above.value is use and (type(above.ctx) is not ast.Load or is_written_to(above))
    if type(above) is ast.Attribute:
        return above.attr not in _SET_FLAGS and is_in_place(call_of(above))
    if type(above) is ast.keyword:
        return above.arg == "out"
    return type(above) is ast.AugAssign and is_stored_into(use)


def edits_its_input(call: ast.Call) -> bool:
    """As `F.relu(x, inplace=True)` does, and a layer made so, also first in a `Sequential`."""
    made = [kind.call for kind in some(value_of(call.func), Made) if kind.call]
    first = [layer for each in made for layer in each.args[:1] if isinstance(layer, ast.Call)]
    return any(literal(argument(each, None, "inplace")) is True for each in (call, *made, *first))


def is_edited_by_layer(use: ast.AST) -> bool:
    call = call_given(use)
    return call is not None and call.args[:1] == [use] and edits_its_input(call)


def is_edited(use: ast.AST) -> bool:
    return is_written_to(use) or is_edited_by_layer(use)


def is_edited_in_graph(use: ast.AST) -> bool:
    return is_edited(use) and not is_without_grad(use)


def is_altered(use: ast.AST) -> bool:
    """Whether it is edited, or has its flags or its `data` set."""
    above = parent(use)
    if isinstance(above, ast.Attribute) and not is_read(above):
        return above.attr in ("requires_grad", "data")
    return is_edited(use) or is_in_place(method_called_on(use))
