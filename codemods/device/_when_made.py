"""Moves a CPU tensor where it is made, if the device has a name there and nothing needs the CPU."""

import ast
from collections.abc import Iterator, Sequence

from torchmigrate.analysis.devices.building import method_around, runs_in_init
from torchmigrate.analysis.devices.doubles import asks_for_double
from torchmigrate.analysis.devices.meeting import Journey, Meeting, device_at, journey_of
from torchmigrate.analysis.devices.moves import FROM_DATA, factory_name
from torchmigrate.analysis.devices.places import Where
from torchmigrate.analysis.devices.weights import DeviceOf, own_weight
from torchmigrate.analysis.kinds import Items, some
from torchmigrate.analysis.syntax import (
    call_given,
    enclosing_def,
    keyword,
    last_name,
    method_called_on,
    method_name,
)
from torchmigrate.analysis.torch_names import VARIABLE
from torchmigrate.analysis.values import library_name, value_of
from torchmigrate.rewriting import Code, Edit, change_call, replace

from ._at_use import is_with_weights
from ._copies import is_edited_later
from ._moving import moved_to

_CASTS = ("float", "half", "long", "int", "type", "to")


def device_at_origin(origin: ast.Call, meetings: Sequence[Meeting]) -> DeviceOf | None:
    if len(meetings) < len(journey_of(origin).meetings) or not _can_move_when_made(origin):
        return None
    devices = [device_at(meeting, origin) for meeting in meetings]
    device = next(filter(None, devices), None)
    if device is None and all(map(is_with_weights, meetings)):
        device = own_weight(origin)
    # An input may be on the CPU on purpose, as lengths are, so only its own device will do.
    pairs = zip(meetings, devices, strict=True)
    agreed = all(
        own == device or Where.PLACED in meeting.where or is_with_weights(meeting)
        for meeting, own in pairs
    )
    return device if agreed else None


def _can_move_when_made(origin: ast.Call) -> bool:
    journey = journey_of(origin)
    function = enclosing_def(origin)
    is_stored = any(isinstance(trail.node, ast.Attribute) for trail in journey.visited)
    if is_stored and (not function or function.name == "__init__" or runs_in_init(function)):
        return False
    if not function and any(method_around(each.operation) for each in journey.meetings):
        return False  # A global cannot follow `model.to(...)` or a replica.
    if factory_name(origin) in ("from_numpy", "as_tensor") and is_edited_later(origin):
        return False
    return not journey.may_need_cpu and not is_cast_later(origin, journey)


def is_cast_later(origin: ast.Call, journey: Journey) -> bool:
    """Float64, as NumPy's is, must be cast before it moves, since MPS has no such type."""
    is_double = any(map(asks_for_double, finishing_calls(origin)))
    if not is_double and (factory_name(origin) or last_name(origin.func)) not in FROM_DATA:
        return False
    casts = {trail.node for trail in journey.visited if method_name(trail.node) in _CASTS}
    return bool(casts) and casts.isdisjoint(finishing_calls(origin))


def finishing_calls(origin: ast.Call) -> Iterator[ast.Call]:
    """The call, and those around it that finish the tensor, short of making it a leaf."""
    made = {trail.node for trail in journey_of(origin).visited if not trail.path}
    call: ast.Call | None = origin
    while call and call in made and not some(value_of(call), Items):
        yield call
        outer = call_given(call)
        if outer and library_name(outer.func) == VARIABLE:
            call = outer if len(outer.args) + len(outer.keywords) == 1 else None
        else:
            call = method_called_on(call)
            call = None if method_name(call) in ("requires_grad_", "expand", "expand_as") else call


def placed_when_made(origin: ast.Call, device: Code | str) -> list[Edit]:
    if leaf := keyword(origin, "requires_grad"):
        if not (factory_name(origin) or "").startswith("rand"):
            return [change_call(origin, keywords={"device": device})]
        # Drawn on the CPU as before, so that a seed gives the same numbers.
        flag = [] if ast.unparse(leaf.value) == "True" else [ast.unparse(leaf.value)]
        template = "{made}.to({device}).requires_grad_({flag})"
        return [
            change_call(origin, drop=[leaf]),
            replace(origin, template, made=origin, device=device, flag=flag),
        ]
    made = [call for call in finishing_calls(origin) if library_name(call.func) != VARIABLE][-1]
    return [moved_to(made, device)]
