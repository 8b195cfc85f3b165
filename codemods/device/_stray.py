"""Moves a tensor that was made on the CPU to the device of what it meets.

It moves where it is made, if the device can be named there and nothing needs it on the CPU. Else
it moves where it is used, which changes nothing for code that works.
"""

import ast
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from torchmigrate.analysis import flow
from torchmigrate.analysis.classes import library_bases
from torchmigrate.analysis.devices.guards import chooses_cuda, conditions_of
from torchmigrate.analysis.devices.meeting import Journey, Meeting, device_at, journey_of
from torchmigrate.analysis.devices.naming import is_moved_on_some_paths
from torchmigrate.analysis.devices.operations import (
    FROM_DATA,
    FROM_SIZES,
    VARIABLE,
    factory_name,
)
from torchmigrate.analysis.devices.placed import WITH_MODEL, Where, may_be_placed, where
from torchmigrate.analysis.devices.weights import (
    DeviceOf,
    method_around,
    model_called,
    own_weight,
    runs_in_init,
)
from torchmigrate.analysis.kinds import NONE, UNKNOWN, Items, Tensor, only
from torchmigrate.analysis.memo import memo
from torchmigrate.analysis.scopes import running_scope, scope_of, unused_name
from torchmigrate.analysis.syntax import (
    call_given,
    enclosing,
    enclosing_def,
    is_read,
    is_repeatable,
    keyword,
    method_called_on,
    method_name,
    parent,
    project_of,
    source_of,
    statement_of,
    text_of,
)
from torchmigrate.analysis.values import library_name, value_of
from torchmigrate.engine.codemod import Fix, Report
from torchmigrate.rewriting import Edit, change_call, insert_before, replace
from torchmigrate.sources.project import Project

_TYPES = ("", "Float", "Double", "Half", "Long", "Int", "Short", "Char", "Byte", "Bool")
FACTORIES = [
    f"torch.{name}" for name in (*FROM_SIZES, *FROM_DATA, *(f"{kind}Tensor" for kind in _TYPES))
]
_REMEDY = "move it with `.to(...)` to the device of what it is used with"
_TEST_FILE = re.compile(r"(^|/)(test_[^/]*|[^/]*_test(_case)?\.py)$|(^|/)test(s|ing)?/")


class Move(NamedTuple):
    outcome: Fix | Report
    is_state: bool


def predates_mps(project: Project) -> bool:
    """Whether the code may be from the time when the only devices were the CPU and CUDA."""
    return project.written_before("1.12") is not False


def in_dataset(node: ast.AST) -> bool:
    cls = enclosing(node, ast.ClassDef)
    return (
        any(".data." in base or "datasets." in base for base in library_bases(cls))
        if cls
        else False
    )


def is_meant_for_cpu(node: ast.AST) -> bool:
    """Whether it stands in a dataset, a test that moves nothing, or the branch without CUDA."""
    conditions = conditions_of(node)
    if in_dataset(node) or _in_cpu_test(node):
        return True
    return any(chooses_cuda(test, not outcome) for test, outcome in conditions)


def _in_cpu_test(node: ast.AST) -> bool:
    function = enclosing_def(node)
    if not function or not _TEST_FILE.search(source_of(node).path):
        return False
    is_test = (
        function.name.startswith(("test_", "setUp"))
        or "test" in getattr(parent(function), "name", "").lower()
    )
    return is_test and not re.search(r"cuda|\.to\(|device=", text_of(function))


def meetings_of(origin: ast.Call) -> list[Meeting]:
    """The operations that fail on a device because this CPU tensor takes part."""
    journey = journey_of(origin)
    if journey.is_moved or not journey.meetings or is_meant_for_cpu(origin):
        return []
    wanted = WITH_MODEL | Where.ARGUMENT if predates_mps(project_of(origin)) else WITH_MODEL
    return [
        meeting
        for meeting in journey.meetings
        if meeting.where & wanted
        and not is_moved_on_some_paths(meeting.operand)
        and not is_meant_for_cpu(meeting.operation)
    ]


@memo
def moves_for(origin: ast.Call) -> Sequence[Move]:
    meetings = meetings_of(origin)
    if not meetings:
        return ()
    if device := _device_at_origin(origin, meetings):
        line = statement_of(meetings[0].operation).lineno
        is_state = any(map(_is_state, meetings))
        message = f"made on the CPU, but used with a tensor that may be on a device (line {line})"
        return [Move(Fix(origin, message, *placed_when_made(origin, device)), is_state)]
    return [Move(_moved_when_used(meeting), _is_state(meeting)) for meeting in meetings]


def _is_state(meeting: Meeting) -> bool:
    """A custom cell's state shows by holding the layers' own output on later steps."""
    if meeting.is_state or meeting.layer or not method_around(meeting.operation):
        return meeting.is_state
    makers = [maker for maker, _ in flow.producers(meeting.operand.node) if maker]
    return len(makers) > 1 and any(
        type(maker) is not ast.AugAssign
        and where(maker) & Where.WEIGHTS
        and where(maker) & Where.CPU
        for maker in makers
    )


def can_move_when_made(origin: ast.Call) -> bool:
    journey = journey_of(origin)
    function = enclosing_def(origin)
    is_stored = any(isinstance(trail.node, ast.Attribute) for trail in journey.visited)
    if is_stored and (not function or function.name == "__init__" or runs_in_init(function)):
        return False
    return not journey.may_need_cpu and not _is_cast_later(origin, journey)


def _device_at_origin(origin: ast.Call, meetings: Sequence[Meeting]) -> DeviceOf | None:
    if len(meetings) < len(journey_of(origin).meetings) or not can_move_when_made(origin):
        return None
    devices = [device_at(meeting, origin) for meeting in meetings]
    device = next(filter(None, devices), None)
    if device is None and all(map(_is_with_weights, meetings)):
        device = own_weight(origin)
    # An input may be on the CPU on purpose, as lengths are, so only its own device will do.
    pairs = zip(meetings, devices, strict=True)
    agreed = all(
        own == device or Where.PLACED in meeting.where or _is_with_weights(meeting)
        for meeting, own in pairs
    )
    return device if agreed else None


def _is_with_weights(meeting: Meeting) -> bool:
    """Whether weights take part in the operation, or in the next one that its result meets."""
    if Where.WEIGHTS in meeting.where:
        return True
    return any(Where.WEIGHTS in later.where for later in journey_of(meeting.operation).meetings)


def _is_cast_later(origin: ast.Call, journey: Journey) -> bool:
    """NumPy's float64 must be cast before it moves, since MPS has no such type."""
    if factory_name(origin) not in (*FROM_DATA, "DoubleTensor"):
        return False
    casts = {trail.node for trail in journey.visited if method_name(trail.node) in _CASTS}
    return bool(casts) and casts.isdisjoint(_chain(origin))


_CASTS = ("float", "half", "long", "int", "type", "to")


def _chain(origin: ast.Call) -> Iterator[ast.Call]:
    """The call, and those around it that finish the tensor, short of making it a leaf."""
    made = {trail.node for trail in journey_of(origin).visited if not trail.path}
    call: ast.Call | None = origin
    while call and call in made:
        yield call
        outer = call_given(call)
        if outer and library_name(outer.func) == VARIABLE:
            call = outer if len(outer.args) + len(outer.keywords) == 1 else None
        else:
            call = method_called_on(call)
            call = None if method_name(call) in ("requires_grad_", "expand", "expand_as") else call


def placed_when_made(origin: ast.Call, device: DeviceOf) -> list[Edit]:
    if leaf := keyword(origin, "requires_grad"):
        if not (factory_name(origin) or "").startswith("rand"):
            return [change_call(origin, keywords={"device": device.text})]
        # Drawn on the CPU as before, so that a seed gives the same numbers.
        flag = [] if ast.unparse(leaf.value) == "True" else [ast.unparse(leaf.value)]
        template = "{made}.to({device}).requires_grad_({flag})"
        return [
            change_call(origin, drop=[leaf]),
            replace(origin, template, made=origin, device=device.text, flag=flag),
        ]
    made = [call for call in _chain(origin) if library_name(call.func) != VARIABLE][-1]
    return [_to(made, device)]


def _to(tensor: ast.expr, device: DeviceOf) -> Edit:
    return replace(tensor, "{tensor}.to({device})", tensor=tensor, device=device.text)


def _moved_when_used(meeting: Meeting) -> Fix | Report:
    message = "may be on the CPU, but is used with a tensor that may be on a device"
    entry = meeting.entry
    if entry and (device := device_at(meeting, entry)) and (edit := _moved(entry, device, False)):
        return Fix(entry, message, edit)
    if (
        entry
        and not meeting.is_state
        and not method_around(entry)
        and model_called(meeting.operand.calls[0])
    ):
        return Report(entry, message, _REMEDY)
    operand, path, _ = meeting.operand
    while path and path[0] is not None and isinstance(operand, ast.Tuple | ast.List):
        operand, path = operand.elts[path[0]], path[1:]
    assert isinstance(operand, ast.expr)
    if device := _device_at_use(meeting, operand):
        if _is_written(operand):
            edit = _rebound(operand, device)
        else:
            edit = _moved(operand, device, is_tensor=not path and not meeting.is_state)
        if edit:
            return Fix(operand, message, edit)
    return Report(operand, message, _REMEDY)


def _device_at_use(meeting: Meeting, operand: ast.expr) -> DeviceOf | None:
    device = device_at(meeting, operand)
    if device is None and _is_with_weights(meeting):
        device = own_weight(operand)
    if device is None and not meeting.layer:
        plain = (node for node, path, _ in meeting.partners if not path and is_repeatable(node))
        return next((DeviceOf(ast.unparse(node)) for node in plain if may_be_placed(node)), None)
    return device


def _moved(node: ast.expr, device: DeviceOf, is_tensor: bool) -> Edit | None:
    """`is_tensor` says that the use shows it, where the value cannot be followed."""
    value = value_of(node)
    if value >= NONE and not is_tensor:
        return None
    if only(value - UNKNOWN if is_tensor else value, Tensor) or (is_tensor and value == UNKNOWN):
        return _to(node, device)
    containers = only(value - UNKNOWN, Items)
    if not containers or not all(only(kind.element - UNKNOWN, Tensor) for kind in containers):
        return None
    each = "{name}.to({device}) for {name} in {items}"
    template = f"[{each}]" if {kind.type for kind in containers} == {"list"} else f"tuple({each})"
    return replace(node, template, name=unused_name("t", node), device=device.text, items=node)


def _is_written(operand: ast.expr) -> bool:
    above = parent(operand)
    if isinstance(above, ast.Subscript) and above.value is operand:
        return not is_read(above)
    return (
        not is_read(operand) and isinstance(above, ast.AugAssign) and above.target is operand
    ) or ((method_name(method_called_on(operand)) or "").endswith("_") and is_repeatable(operand))


def _rebound(operand: ast.expr, device: DeviceOf) -> Edit | None:
    """A tensor that is changed in place must be replaced first, or the change goes to a copy."""
    statement = statement_of(operand)
    if not isinstance(operand, ast.Name | ast.Attribute) or hasattr(statement, "body"):
        return None
    is_borrowed = isinstance(operand, ast.Name) and any(
        isinstance(holder, ast.arg) or running_scope(holder) is not running_scope(operand)
        for holder in flow.bindings_of(operand)
    )
    if is_borrowed or scope_of(operand) is not scope_of(statement):
        return None
    template = "{tensor} = {tensor}.to({device})"
    return insert_before(statement, template, tensor=ast.unparse(operand), device=device.text)
