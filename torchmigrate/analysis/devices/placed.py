"""Where a tensor can be: on the CPU, on a device, or wherever a model and its inputs are."""

import ast
from collections.abc import Iterator, Sequence
from enum import Flag, auto
from typing import NamedTuple

from torchmigrate.analysis import calls, flow
from torchmigrate.analysis.classes import class_of, class_of_self, is_torch_module, library_bases
from torchmigrate.analysis.devices.models import (
    is_parallel,
    model_called,
    moves_of,
    places_itself,
    uses_of_module,
)
from torchmigrate.analysis.devices.moves import cpu_type_of, factory_name, is_move
from torchmigrate.analysis.devices.operands import (
    is_no_tensor,
    is_part_of_module,
    is_tensor_operand,
)
from torchmigrate.analysis.devices.sharing import Shared, is_drawn_on_cpu, shared_by
from torchmigrate.analysis.kinds import (
    NONE,
    UNKNOWN,
    Instance,
    Library,
    Made,
    Scalar,
    Tensor,
    only,
    some,
)
from torchmigrate.analysis.loaders import collating_functions
from torchmigrate.analysis.memo import derived, recursive
from torchmigrate.analysis.parts import Part, Path
from torchmigrate.analysis.syntax import (
    Def,
    argument,
    default_of,
    enclosing_def,
    function_of,
    last_name,
    literal,
    method_name,
    receiver,
    source_of,
)
from torchmigrate.analysis.torch_names import PARAMETER
from torchmigrate.analysis.values import holds_module, library_name, value_of

UNPACK = "torch.nn.utils.rnn.pad_packed_sequence"
MAX_STEPS = 150
MAX_CALLS = 5
_MAX_CALLERS = 8
_RUN_BY_LOADERS = ("__call__", "__getitem__", "collate_fn")


class Where(Flag):
    CPU = auto()
    PLACED = auto()
    """The code moves it or makes it on a device."""
    WEIGHTS = auto()
    """It is a module's weight, or was computed with one."""
    INPUT = auto()
    """It is given to a module or an autograd function."""
    ARGUMENT = auto()
    """It is given to a function that nothing in the project calls."""
    UNKNOWN = auto()


NOWHERE = Where(0)
WITH_MODEL = Where.PLACED | Where.WEIGHTS | Where.INPUT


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
    if isinstance(node, ast.Call) and (place := _place_of_call(node)):
        return [place if isinstance(place, Where) else Trail(place, (), entered)]
    if isinstance(node, ast.Name | ast.Attribute) and (holders := flow.bindings_of(node)):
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


def _place_of_call(call: ast.Call) -> Where | ast.expr | None:
    """Where a call puts its result, or the tensor with which it puts it."""
    if (
        method_name(call) == "cpu"
        or cpu_type_of(call)
        or factory_name(call)
        or is_drawn_on_cpu(call)
    ):
        return Where.CPU
    if method_name(call) == "type_as":
        return argument(call, 0, "tensor", "other")
    moves = is_move(call) and not calls.sites(call)
    device = argument(call, 0 if moves else None, "device")
    if moves or (device and (library_name(call.func) or "").startswith("torch.")):
        if device and (leader := _tensor_followed(device)):
            return leader
        return Where.CPU if device and _names_cpu(device) else Where.PLACED
    names = [kind.name for kind in some(value_of(call.func), Library)]
    if any(name.startswith("torch.cuda.") and name.endswith("Tensor") for name in names):
        return Where.PLACED
    return Where.WEIGHTS if PARAMETER in names else None


def _tensor_followed(device: ast.expr) -> ast.expr | None:
    """`x` in `.to(x)`, `x.device` and `x.type()`, also by way of a local variable."""
    if only(value_of(device), Tensor):
        return device
    given = flow.origins(device) if isinstance(device, ast.Name) else None
    asked = given[0].node if given and len(given) == 1 and not given[0].path else device
    if asked is None or enclosing_def(asked) is not enclosing_def(device):
        return None
    if isinstance(asked, ast.Call) and method_name(asked) == "type" and not asked.args:
        owner = receiver(asked)
    elif isinstance(asked, ast.Attribute) and asked.attr == "device":
        owner = asked.value
    else:
        return None
    return owner if only(value_of(owner) - UNKNOWN - NONE, Tensor) else None


def _names_cpu(device: ast.expr) -> bool:
    value = value_of(device)
    made = [argument(kind.call, 0) if kind.call else None for kind in only(value, Made)]
    return {*map(literal, made), *(kind.constant for kind in only(value, Scalar))} == {"cpu"}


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
    home = source_of(function)
    if name in _RUN_BY_LOADERS or function in collating_functions(home.project, home.district):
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
        is_inherited = last_name(node) in ("weight", "bias") and is_part_of_module(node)
        return [Where.WEIGHTS if is_inherited else Where.UNKNOWN]
    if library_name(node.func) == "builtins.next" and node.args:
        return [Trail(node.args[0], (None, *trail.path), trail.calls)]
    if method_name(node) in ("items", "values") and not node.args:
        return [Trail(receiver(node), (None,), trail.calls)]
    if method_name(node) in ("parameters", "named_parameters", "state_dict"):
        return [where_module(receiver(node))]
    if is_part_of_module(node.func) or holds_module(node.func):
        return [where_module(node.func)]
    return [Where.UNKNOWN]


@recursive(empty=NOWHERE, too_deep=Where.UNKNOWN)
def where_module(module: ast.AST) -> Where:
    """Where a layer's or a model's weights can be."""
    if is_part_of_module(module):
        return Where.WEIGHTS
    if isinstance(module, ast.Attribute | ast.Subscript) and holds_module(module.value):
        return where_module(module.value)
    if moves_of(module) or any(places_itself(own.node) for own in some(value_of(module), Instance)):
        return Where.WEIGHTS
    uses = uses_of_module(module)
    if any(use and is_part_of_module(use) for use in uses):
        return Where.WEIGHTS
    if _is_held(module):
        return Where.WEIGHTS
    return Where.ARGUMENT if None in uses else Where.CPU


def _is_held(module: ast.AST) -> bool:
    """Whether it is taken from a module's container, or from one that cannot be followed."""
    parts = flow.trace_back(Part(module))
    return any(
        node and path and (is_part_of_module(node) or flow.step_back(Part(node, path)) is None)
        for node, path in parts
    )
