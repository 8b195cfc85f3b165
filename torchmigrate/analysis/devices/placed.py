"""Follows a tensor back, through what it was computed from, to the places where it can be."""

import ast
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from torchmigrate.analysis import calls, flow
from torchmigrate.analysis.classes import class_of, class_of_self, is_torch_module, library_bases
from torchmigrate.analysis.devices.models import (
    is_own_weight,
    is_parallel,
    model_called,
    moves_of,
    where_module,
)
from torchmigrate.analysis.devices.operands import (
    is_no_tensor,
    is_part_of_module,
    is_tensor_operand,
)
from torchmigrate.analysis.devices.places import NOWHERE, WITH_MODEL, Where, place_of_call
from torchmigrate.analysis.devices.sharing import Shared, shared_by
from torchmigrate.analysis.kinds import Made, only
from torchmigrate.analysis.loaders import is_run_by_loaders
from torchmigrate.analysis.memo import derived, recursive
from torchmigrate.analysis.parts import Part, Path
from torchmigrate.analysis.passing import default_of
from torchmigrate.analysis.syntax import (
    Def,
    calls_under,
    function_of,
    is_inside,
    method_name,
    receiver,
    same_code,
    statement_of,
    statements_before,
    targets_of,
)
from torchmigrate.analysis.values import holds_module, library_name, value_of

UNPACK = "torch.nn.utils.rnn.pad_packed_sequence"
MAX_STEPS = 150
MAX_CALLS = 5
_MAX_CALLERS = 8


class Trail(NamedTuple):
    """A part, with the calls that were entered to reach it, so that a walk leaves by the same."""

    node: ast.AST
    path: Path = ()
    calls: tuple[ast.Call, ...] = ()


Earlier = Sequence[Trail | Where]


@recursive(empty=NOWHERE, too_deep=Where.UNKNOWN)
def where(node: ast.AST) -> Where:
    """Every place of the tensor, and of those that it was computed from."""
    return where_along(Trail(node))


def where_along(start: Trail) -> Where:
    found = NOWHERE
    for reached in upstream(start):
        if isinstance(reached, Where):
            found |= reached
    return found


def is_on_cpu(node: ast.AST) -> bool:
    return where(node) == Where.CPU


def may_be_placed(node: ast.AST) -> bool:
    """Whether something shows that the tensor can be on a device."""
    return reaches(Trail(node), WITH_MODEL)


def reaches(start: Trail, wanted: Where) -> bool:
    """Like testing `where_along`, but it stops at the first sign."""
    return any(isinstance(each, Where) and each & wanted for each in upstream(start))


def sources_of(start: Trail) -> Iterator[ast.AST]:
    """The expressions of `upstream`."""
    return (each.node for each in upstream(start) if isinstance(each, Trail))


def placements_behind(start: Trail) -> list[ast.AST]:
    """Those of them that put a tensor on a device."""
    trails = (each for each in upstream(start) if isinstance(each, Trail))
    return [trail.node for trail in trails if step_back(trail) == [Where.PLACED]]


def upstream(start: Trail, *, through_operations: bool = True) -> Iterator[Trail | Where]:
    """The expressions whose device the tensor has, nearest first, and the places at their ends."""
    pending, seen = [start], {start}
    for trail in pending:
        yield trail
        if not through_operations and shared_by(trail.node):
            continue
        if len(seen) > MAX_STEPS or len(trail.path) > flow.MAX_PATH:
            yield Where.UNKNOWN
            continue
        for earlier in step_back(trail):
            if isinstance(earlier, Where):
                yield earlier
            elif earlier not in seen:
                seen.add(earlier)
                pending.append(earlier)


@derived
def step_back(trail: Trail) -> Earlier:
    node, path, entered = trail
    if isinstance(node, ast.Constant):
        return ()
    if isinstance(node, ast.arg):
        return _passed(node, trail)
    if path == (1,) and isinstance(node, ast.Call) and library_name(node.func) == UNPACK:
        return [Where.CPU]  # The lengths.
    if isinstance(node, ast.Call) and (place := place_of_call(node)):
        return [place if isinstance(place, Where) else Trail(place, (), entered)]
    if isinstance(node, ast.Name | ast.Attribute) and (holders := flow.bindings_of(node)):
        holders = _just_stored(node, holders) or holders
        return _unless_fetched([each for holder in holders for each in _held(holder, trail)])
    if found := shared_by(node):
        return _computed_from(found, entered)
    if isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Slice | ast.Tuple):
        return [Trail(node.value, path, entered)]
    if isinstance(node, ast.Call) and calls.functions_returning(node):
        if node in entered or len(entered) >= MAX_CALLS:
            return [] if node in entered else [Where.UNKNOWN]
        if (model := model_called(node)) and where_module(model) == Where.CPU:
            return [Where.CPU]
        entered = (*entered, node)
    parts = flow.step_back(Part(node, path))
    return _opaque(trail) if parts is None else _unless_fetched(_trails(parts, entered))


def _just_stored(read: ast.expr, holders: Sequence[ast.AST]) -> list[ast.AST]:
    """The one store that an attribute has in its own block, before a later one moves it."""
    if not isinstance(read, ast.Attribute) or len(holders) < 2 or ast.Call in map(type, holders):
        return []
    for statement in reversed(statements_before(statement_of(read))):
        if stores := [each for each in holders if is_inside(each, statement)]:
            is_sure = stores == targets_of(statement) and same_code(stores[0], read)
            return stores if is_sure else []
        called = (call.func for call in calls_under(statement))
        if any(same_code(getattr(each, "value", each), read.value) for each in called):
            break  # The owner's method may store another.
    return []


def _unless_fetched(options: Earlier) -> Earlier:
    """After `if use_cuda: x = x.cpu()`, the tensor is on the CPU either way."""
    fetched = [each for each in options if type(each) is Trail and method_name(each.node) == "cpu"]
    return fetched or options


def _computed_from(found: Shared, entered: tuple[ast.Call, ...]) -> Earlier:
    if found.layer:
        return [where_module(found.layer)]
    tensors = [part for part in found.operands if not is_no_tensor(part)]
    if found.takes_numbers:
        sure = [part for part in tensors if part.node and is_tensor_operand(part.node)]
        if sure and sure != tensors:
            return [*_trails(sure, entered), Where.UNKNOWN]
    return _trails(tensors, entered)


def _trails(parts: Sequence[Part], entered: tuple[ast.Call, ...], path: Path = ()) -> Earlier:
    return [Trail(node, (*way, *path), entered) if node else Where.UNKNOWN for node, way in parts]


def _held(holder: ast.AST, read: Trail) -> Earlier:
    if isinstance(holder, ast.arg):
        return [Trail(holder, read.path, read.calls)]
    if isinstance(holder, ast.Call):
        return [Where.WEIGHTS]  # A buffer.
    if isinstance(holder, Def | ast.ClassDef):
        return [Where.UNKNOWN]
    entered = read.calls if isinstance(holder, ast.Name) else ()
    return _trails(flow.assigned(holder), entered, read.path)


def _passed(parameter: ast.arg, trail: Trail) -> Earlier:
    function = function_of(parameter)
    entered = calls.sites(trail.calls[-1]) if trail.calls else []
    for site in entered:
        if site.function is function:
            given = site.argument_for(parameter) or default_of(parameter)
            if isinstance(given, ast.AST):
                return [Trail(given, trail.path, trail.calls[:-1])]
    cls = class_of(function)
    name = getattr(function, "name", None)
    if cls and name in ("forward", "backward"):
        return [Where.CPU if not trail.path and _is_left_on_cpu(parameter) else Where.INPUT]
    if calls.callers(function).sites:
        return _trails(flow.assigned(parameter), (), trail.path)
    if is_run_by_loaders(function):
        return [Where.UNKNOWN]
    return [Where.INPUT if cls and is_torch_module(cls) and name != "__init__" else Where.ARGUMENT]


@recursive(empty=False, too_deep=False)
def _is_left_on_cpu(parameter: ast.arg) -> bool:
    """Whether every caller that moves the model passes a CPU tensor, as is usual for lengths."""
    sites = calls.callers(function_of(parameter)).sites
    if len(sites) > _MAX_CALLERS:
        return False
    given = [
        site.argument_for(parameter)
        for site in sites
        if moves_of(site.call.func) and not is_parallel(site.call.func)
    ]
    return bool(given) and all(isinstance(node, ast.AST) and is_on_cpu(node) for node in given)


def _opaque(trail: Trail) -> Earlier:
    node = trail.node
    if isinstance(node, ast.Attribute) and only(value_of(node.value), Made):
        return [where_module(node.value) if holds_module(node.value) else Where.UNKNOWN]
    if isinstance(node, ast.Attribute) and node.attr in ("param_groups", "state"):
        cls = class_of_self(node.value)
        is_optimised = cls and any(base.startswith("torch.optim.") for base in library_bases(cls))
        return [Where.WEIGHTS if is_optimised else Where.UNKNOWN]
    if not isinstance(node, ast.Call):
        return [Where.WEIGHTS if is_own_weight(node) else Where.UNKNOWN]
    if library_name(node.func) == "builtins.next" and node.args:
        return [Trail(node.args[0], (None, *trail.path), trail.calls)]
    if method_name(node) in ("items", "values") and not node.args:
        return [Trail(receiver(node), (None,), trail.calls)]
    if method_name(node) in ("parameters", "named_parameters", "state_dict"):
        return [where_module(receiver(node))]
    if is_part_of_module(node.func) or holds_module(node.func):
        return [where_module(node.func)]
    return [Where.UNKNOWN]
