"""Operands that are likely to be tensors on a device, where neither can be traced.

A function's users are not all in the project, and what they pass has no origin to follow.
"""

import ast
import re

from torchmigrate.analysis import calls, flow
from torchmigrate.analysis.classes import class_of, is_torch_module, self_parameter
from torchmigrate.analysis.devices.history import cpu_makers, may_be_fetched, may_become_number
from torchmigrate.analysis.devices.models import model_called
from torchmigrate.analysis.devices.moves import cpu_type_of, is_move
from torchmigrate.analysis.devices.operands import is_indexed_as_array
from torchmigrate.analysis.devices.placed import MAX_STEPS, Trail, sources_of, where
from torchmigrate.analysis.devices.places import WITH_MODEL, Where
from torchmigrate.analysis.devices.sharing import shared_by
from torchmigrate.analysis.devices.weights import DeviceOf
from torchmigrate.analysis.kinds import NONE, UNKNOWN, Items, Tensor, Value, only, some
from torchmigrate.analysis.library.methods import RULES
from torchmigrate.analysis.loaders import in_dataset, is_run_by_loaders
from torchmigrate.analysis.memo import memo
from torchmigrate.analysis.names import qualified_name
from torchmigrate.analysis.programs import is_test_file, under_main_check
from torchmigrate.analysis.scopes import definitions, may_be_parameter
from torchmigrate.analysis.syntax import (
    AnyFunction,
    Def,
    enclosing_def,
    function_of,
    is_repeatable,
    method_name,
    receiver,
    source_of,
)
from torchmigrate.analysis.tensors.memory import is_in_place
from torchmigrate.analysis.values import is_tensor, value_of, value_of_binding
from torchmigrate.analysis.walks import reachable

_NAMES_TENSOR = re.compile(
    r"(^|_)([xyz]|(in|out)put|im(g|age)|tensor|batch|logit|pred(iction)?|target|label|feat(ure)?"
    r"|mask|emb(edding)?|score|prob|grad|real|fake|flow|box(e)?|point)s?\d?$",
    re.I,
)
_LEAVE_DEVICE = ("cpu", "numpy", "item", "tolist", "size", "dim", "numel")


def likely_leader(operand: ast.AST) -> ast.expr | None:
    """The operand or a part of it, which can be asked for a device that was chosen elsewhere."""
    return next(filter(_may_lead, repeatable_parts(operand)), None)


def repeatable_parts(operand: ast.AST) -> list[ast.expr]:
    """It and its subexpressions that have its device, if they are tensors, and are cheap."""
    parts = reachable([operand], _parts_of)
    return [part for part in parts if isinstance(part, ast.expr) and is_repeatable(part)]


def device_of_leader(leader: ast.expr) -> DeviceOf:
    """`.to(None)` leaves a tensor where it is."""
    text = ast.unparse(leader)
    if is_tensor(leader):
        return DeviceOf(text)
    return DeviceOf(f'getattr({text}, "device", None)', is_device=True)


def _may_lead(node: ast.AST) -> bool:
    if not _may_be_tensor(node) or only(value_of(node), Items) or may_be_fetched(Trail(node)):
        return False
    if any(enclosing_def(made) is enclosing_def(node) for made in cpu_makers(Trail(node))):
        return False  # It may be moved itself, and the two would swap devices.
    if where(node) == Where.WEIGHTS and not may_become_number(Trail(node)):
        return True  # A part of what a layer gave, though its kind is unknown.
    inputs = reachable([node], _inputs_of, MAX_STEPS)
    given = (each for each in inputs if type(each) is ast.arg and not _is_self(each))
    # Otherwise it may be a tensor only through one that its function made from a number.
    is_shown = is_tensor(node) and Where.CPU not in where(node)
    return any((is_shown or _takes_tensors(it)) and _may_be_on_device(it) for it in given)


def _is_self(parameter: ast.arg) -> bool:
    function = function_of(parameter)
    return isinstance(function, Def) and parameter is self_parameter(function)


def _may_be_tensor(node: ast.AST) -> bool:
    return value_of(node) - NONE == UNKNOWN or _has_tensors(value_of(node))


def _has_tensors(value: Value) -> bool:
    return bool(some(value, Tensor)) or any(some(it.element, Tensor) for it in some(value, Items))


def _parts_of(node: ast.AST) -> list[ast.AST]:
    """The subexpressions whose device it has, if they are tensors."""
    if method_name(node) in _LEAVE_DEVICE or is_move(node) or cpu_type_of(node):
        return []
    if not _may_be_tensor(node):
        return []
    if isinstance(node, ast.Subscript):
        return [] if may_become_number(Trail(node)) else [node.value]
    if found := shared_by(node):
        return [part for part, path in found.operands if part and not path]
    if not isinstance(node, ast.Call) or calls.sites(node) or qualified_name(node.func):
        return []
    if may_be_parameter(node.func):
        return [*node.args[:1]]  # A model that was passed in.
    return [receiver(node)] if method_name(node) in RULES or is_in_place(node) else []


def _inputs_of(node: ast.AST) -> list[ast.AST]:
    """The same through local variables, and past the project's functions."""
    if isinstance(node, ast.Name):
        local = [each for each in definitions(node) if enclosing_def(each)]
        given = (
            part.node for each in local if type(each) is ast.Name for part in flow.assigned(each)
        )
        return [*(each for each in local if type(each) is ast.arg), *filter(None, given)]
    if isinstance(node, ast.Call) and calls.sites(node) and some(value_of(node), Tensor):
        return [*node.args]
    return _parts_of(node) if isinstance(node, ast.expr | ast.AugAssign) else []


def _takes_tensors(parameter: ast.arg) -> bool:
    value = value_of_binding(parameter) - NONE
    is_shown = _NAMES_TENSOR.search(parameter.arg) or is_indexed_as_array(parameter)
    return _has_tensors(value) or (value == UNKNOWN and bool(is_shown))


@memo
def _may_be_on_device(parameter: ast.arg) -> bool:
    """That the project's only model stays on the CPU does not bind the function's other users."""
    place = where(parameter)
    if place & (WITH_MODEL | Where.ARGUMENT):
        return True
    sources = list(sources_of(Trail(parameter)))
    if any(map(_loads_data, sources)) or may_be_fetched(Trail(parameter)):
        return False
    if Where.CPU not in place or _is_modules_helper(function_of(parameter)):
        return True
    is_output = any(isinstance(node, ast.Call) and model_called(node) for node in sources)
    users = [site.call for site in calls.callers(function_of(parameter)).sites]
    return is_output or all(_is_example(user, parameter) for user in users)


def _is_modules_helper(function: AnyFunction) -> bool:
    """Of `forward`, a place on the CPU is what callers that move the model have chosen."""
    owner = class_of(function)
    return bool(owner and is_torch_module(owner)) and getattr(function, "name", "") != "forward"


def _is_example(call: ast.Call, parameter: ast.arg) -> bool:
    is_script = not enclosing_def(call) and source_of(call) is not source_of(parameter)
    return is_script or under_main_check(call) or is_test_file(source_of(call))


def _loads_data(node: ast.AST) -> bool:
    function = function_of(node) if isinstance(node, ast.arg) else enclosing_def(node)
    return in_dataset(node) or (function is not None and is_run_by_loaders(function))
