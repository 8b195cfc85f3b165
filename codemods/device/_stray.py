"""Moves a tensor that was made on the CPU to the device of what it meets.

It moves where it is made, if the device can be named there and nothing needs it on the CPU. Else
it moves where it is used, which changes nothing for code that works.
"""

import ast
import re
from collections.abc import Iterator, Sequence

from torchmigrate.analysis import calls, flow, instances
from torchmigrate.analysis.devices.building import method_around
from torchmigrate.analysis.devices.history import cpu_makers, is_moved_on_some_paths
from torchmigrate.analysis.devices.meeting import Meeting, device_at, journey_of
from torchmigrate.analysis.devices.moves import (
    FROM_DATA,
    FROM_SIZES,
    factory_name,
    may_make_cpu_tensor,
)
from torchmigrate.analysis.devices.placed import Trail, is_on_cpu, reaches, sources_of, where
from torchmigrate.analysis.devices.places import Where
from torchmigrate.analysis.devices.sharing import shared_by
from torchmigrate.analysis.devices.weights import own_weight
from torchmigrate.analysis.kinds import Tensor, some
from torchmigrate.analysis.memo import memo
from torchmigrate.analysis.syntax import (
    Def,
    call_of,
    calls_under,
    enclosing_def,
    is_inside,
    is_repeatable,
    keyword,
    method_name,
    parent,
    returned,
    statement_of,
)
from torchmigrate.analysis.tensors.memory import is_stored_into
from torchmigrate.analysis.torch_names import CPU_TYPES
from torchmigrate.analysis.values import is_tensor, value_of
from torchmigrate.engine.codemod import Fix
from torchmigrate.rewriting import Code

from ._at_hand import any_weight
from ._at_use import Move, moved_when_used, once
from ._intent import is_meant_for_cpu, is_only_shown
from ._mismatches import meetings_of
from ._moving import moved_beside, moved_to
from ._unproven import moves_to_likely_partners
from ._when_made import device_at_origin, finishing_calls, is_cast_later, placed_when_made

FACTORIES = [*(f"torch.{name}" for name in (*FROM_SIZES, *FROM_DATA)), *CPU_TYPES]
_MESSAGE = "made on the CPU, but used with tensors that may be on a device"
_MAKES_STATE = re.compile(
    r"(init|zero|begin|blank|default|empty|start|new).*(hidden|state|h0)", re.I
)


def moves_from(factory: ast.expr) -> Iterator[Move]:
    """For each tensor made with one mention of `torch.zeros` or its like, or an alias of it."""
    is_aliased = isinstance(parent(factory), ast.Assign)
    for call in (
        instances.calls_through(factory) if is_aliased else filter(None, [call_of(factory)])
    ):
        if may_make_cpu_tensor(call):
            yield from moves_for(call)


@memo
def moves_for(origin: ast.Call) -> Sequence[Move]:
    meetings = meetings_of(origin)
    if method_name(origin) == "tensor" and not factory_name(origin):
        # It may be on a device already, which is too little reason to edit its callees.
        meetings = [meeting for meeting in meetings if not meeting.operand.calls]
    following = {each: move for each in meetings if (move := _following_partner(each))}
    if meetings and not following and (device := device_at_origin(origin, meetings)):
        is_state = any(map(_is_state, meetings)) or _is_named_state(origin)
        return [Move(Fix(origin, _MESSAGE, *placed_when_made(origin, device.text)), is_state)]
    if _is_named_state(origin) and (own := _own_device(origin)):
        return [Move(Fix(origin, _MESSAGE, *placed_when_made(origin, own)), is_state=True)]
    if not following and _is_returned_buffer(origin) and (weight := own_weight(origin)):
        return [Move(Fix(origin, _MESSAGE, *placed_when_made(origin, weight.text)), False)]
    earlier = moves_to_likely_partners(origin)
    moves = (
        following.get(meeting)
        or _moved_when_returned(origin, meeting)
        or moved_when_used(meeting, _is_state(meeting))
        for meeting in meetings
        if not is_only_shown(origin, _place_of_move(meeting))
        and not (earlier and earlier.keys() & {*sources_of(meeting.operand)})
    )
    return list(dict.fromkeys([*filter(None, moves), *earlier.values()]))


def _is_returned_buffer(origin: ast.Call) -> bool:
    """Whether it collects the layers' results for a `forward` that has only ever run on the CPU.

    From one that did run on a device, callers expect such a buffer on the CPU.
    """
    method = method_around(origin)
    if not method or method.name != "forward" or is_meant_for_cpu(origin):
        return False
    journey = journey_of(origin)
    own = [trail.node for trail in journey.visited if enclosing_def(trail.node) is method]
    stored = (getattr(statement_of(use), "value", None) for use in own if is_stored_into(use))
    if not any(value and reaches(Trail(value), Where.WEIGHTS) for value in stored):
        return False
    if journey.is_moved or journey.needs_cpu or set(own).isdisjoint(returned(method)):
        return False
    makers = (call for call in calls_under(method) if factory_name(call) or calls.sites(call))
    failing = (each for call in makers if is_on_cpu(call) for each in meetings_of(call))
    return any(enclosing_def(meeting.operation) is method for meeting in failing)


def _place_of_move(meeting: Meeting) -> ast.AST:
    entry = meeting.entry
    return entry if entry and device_at(meeting, entry) else meeting.operation


def _following_partner(meeting: Meeting) -> Move | None:
    """A stored state that starts on the CPU and moves only later says itself where it is."""
    operand, path, _ = meeting.operand
    if meeting.layer or path or len(meeting.partners) != 1 or not isinstance(operand, ast.expr):
        return None
    [partner] = meeting.partners
    if partner.path or not is_repeatable(partner.node) or is_stored_into(operand):
        return None
    if not any(_moves_after(start, meeting.operation) for start in cpu_makers(partner)):
        return None
    edit = moved_beside(operand, partner.node)
    return once(operand, Move(Fix(operand, _MESSAGE, edit), is_state=False))


def _moves_after(origin: ast.Call, operation: ast.AST) -> bool:
    meetings = meetings_of(origin)
    is_later = all(meeting.operation is not operation for meeting in meetings)
    return bool(meetings) and is_later and not device_at_origin(origin, meetings)


def _own_device(origin: ast.Call) -> Code | str | None:
    weight = own_weight(origin)
    return weight.text if weight else any_weight(origin) if meetings_of(origin) else None


def _moved_when_returned(origin: ast.Call, meeting: Meeting) -> Move | None:
    """Moves the result of a helper that makes the tensor, once for all of its uses."""
    made = [trail.node for trail in journey_of(origin).visited if not trail.path]
    if any(
        method_name(node) == "requires_grad_"
        or (isinstance(node, ast.Call) and keyword(node, "requires_grad"))
        for node in made
    ):
        return None
    for call in reversed(made):
        if not isinstance(call, ast.Call) or not calls.sites(call) or not is_tensor(call):
            continue
        later = meetings_of(call)
        is_on_the_way = any(each.operand.node is meeting.operand.node for each in later)
        if is_on_the_way and is_on_cpu(call) and (device := device_at_origin(call, later)):
            edit = moved_to([*finishing_calls(call)][-1], device)
            return once(call, Move(Fix(call, _MESSAGE, edit), _is_state(meeting)))
    return None


def _is_named_state(origin: ast.Call) -> bool:
    """Whether an `init_hidden` returns it. Its name tells, where the callers cannot be seen."""
    method = method_around(origin)
    if not method or not _MAKES_STATE.search(method.name) or "dict" in method.name:
        return False
    if any(kind.dtype not in ("float", None) for kind in some(value_of(origin), Tensor)):
        return False
    journey = journey_of(origin)
    if (
        journey.is_moved
        or journey.needs_cpu
        or is_meant_for_cpu(origin)
        or is_cast_later(origin, journey)
    ):
        return False
    own = [trail for trail in journey.visited if enclosing_def(trail.node) is method]
    is_returned = any(trail.node in returned(method) for trail in own)
    is_shared = any(is_moved_on_some_paths(trail) for trail in own)
    return is_returned and not is_shared and not _is_mixed_in(method, origin)


def _is_mixed_in(method: Def, origin: ast.Call) -> bool:
    """Whether the method computes it with other tensors, which would have to move too."""
    used = (
        shared_by(trail.node)
        for trail in journey_of(origin).visited
        if is_inside(trail.node, method)
    )
    return any(
        sum(is_tensor(node) for node, _ in each.operands if node) > 1 for each in used if each
    )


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
