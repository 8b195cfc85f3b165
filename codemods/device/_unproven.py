"""Moves a CPU tensor to an operand that is only likely to be a tensor on a device.

It moves at that very operation and asks the operand itself, so it is right for a number too.
"""

import ast
from collections.abc import Iterator

from torchmigrate.analysis.devices.building import runs_while_built
from torchmigrate.analysis.devices.history import have_one_source
from torchmigrate.analysis.devices.likely import likely_leader
from torchmigrate.analysis.devices.meeting import journey_of
from torchmigrate.analysis.devices.placed import Trail, is_on_cpu, sources_of
from torchmigrate.analysis.devices.sharing import shared_by
from torchmigrate.analysis.devices.uses import has_operand
from torchmigrate.analysis.devices.weights import DeviceOf
from torchmigrate.analysis.flow import producers
from torchmigrate.analysis.kinds import NONE
from torchmigrate.analysis.syntax import is_read, parent, project_of, user_of
from torchmigrate.analysis.values import is_tensor, possible_ranks, value_of
from torchmigrate.engine.codemod import Fix

from ._at_use import MAY_BE_APART, Move, is_written, once
from ._exempt import may_be_number
from ._intent import is_meant_for_cpu, is_only_shown, predates_mps
from ._moving import moved_to, rebound


def moves_to_likely_partners(origin: ast.Call) -> Iterator[Move]:
    journey = journey_of(origin)
    if journey.is_moved or not predates_mps(project_of(origin)) or is_meant_for_cpu(origin):
        return
    settled = {meeting.operation for meeting in journey.meetings}
    for trail in journey.visited:
        operand, operation = trail.node, user_of(trail.node)
        if trail.path or trail.calls or operation in settled or not isinstance(operand, ast.expr):
            continue
        leader = next(filter(None, map(likely_leader, _partners(trail))), None)
        if not leader or not _can_join(trail, leader, origin):
            continue
        if settled.isdisjoint(sources_of(trail)):
            settled.add(operation)
            device = _device_of(leader)
            if (
                edit := rebound(operand, device)
                if is_written(operand)
                else moved_to(operand, device)
            ):
                yield once(operand, Move(Fix(operand, MAY_BE_APART, edit), is_state=False))


def _partners(trail: Trail) -> list[ast.AST]:
    above, user = parent(trail.node), user_of(trail.node)
    if isinstance(above, ast.Subscript):
        is_table = above.value is trail.node and is_read(above)
        return [above.slice] if is_table and isinstance(above.slice, ast.Name) else []
    if isinstance(above, ast.Tuple | ast.List):
        user = user_of(above)
    found = shared_by(user)
    if not found or found.layer or not has_operand(user, trail):
        return []
    return [node for node, path in found.operands if node and not path and node is not trail.node]


def _can_join(trail: Trail, leader: ast.expr, origin: ast.Call) -> bool:
    operand = trail.node
    if is_meant_for_cpu(operand) or runs_while_built(operand) or is_only_shown(origin, operand):
        return False
    if may_be_number(operand) or value_of(operand) >= NONE or 0 in possible_ranks(operand):
        return False
    if not is_tensor(leader) and _may_be_elsewhere(operand) and _takes_numbers(operand):
        return False  # A 0-dim tensor on the CPU would pull it off its device.
    return not have_one_source(Trail(leader), trail)


def _may_be_elsewhere(operand: ast.AST) -> bool:
    return len(producers(operand)) > 1 and not is_on_cpu(operand)


def _takes_numbers(operand: ast.AST) -> bool:
    found = shared_by(user_of(operand))
    return bool(found and found.takes_numbers)


def _device_of(leader: ast.expr) -> DeviceOf:
    """`.to(None)` leaves a tensor where it is."""
    text = ast.unparse(leader)
    if is_tensor(leader):
        return DeviceOf(text)
    return DeviceOf(f'getattr({text}, "device", None)', is_device=True)
