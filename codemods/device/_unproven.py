"""Moves a CPU tensor to an operand that is only likely to be a tensor on a device.

It moves at that very operation and asks the operand itself, so it is right for a number too.
"""

import ast
import re

from torchmigrate.analysis import calls
from torchmigrate.analysis.devices.building import method_around, runs_while_built
from torchmigrate.analysis.devices.history import have_one_source
from torchmigrate.analysis.devices.likely import device_of_leader, likely_leader
from torchmigrate.analysis.devices.meeting import journey_of
from torchmigrate.analysis.devices.moves import factory_name
from torchmigrate.analysis.devices.operands import is_taken_from_module
from torchmigrate.analysis.devices.placed import Trail, is_on_cpu, sources_of, where
from torchmigrate.analysis.devices.places import Where
from torchmigrate.analysis.devices.sharing import shared_by
from torchmigrate.analysis.devices.uses import has_operand, may_be_element, operation_on
from torchmigrate.analysis.flow import producers
from torchmigrate.analysis.kinds import NONE, Tensor, only
from torchmigrate.analysis.syntax import call_given, is_read, last_name, parent, project_of, user_of
from torchmigrate.analysis.tensors.usage import is_tensor_elsewhere
from torchmigrate.analysis.values import is_tensor, library_name, possible_ranks, value_of
from torchmigrate.engine.codemod import Fix

from ._at_use import MAY_BE_APART, Move, is_written, once
from ._exempt import may_be_number
from ._intent import is_meant_for_cpu, is_only_shown, predates_mps
from ._moving import moved_to, rebound

_FILLED = ("zeros", "ones", "full", "eye", "rand", "randn")


def moves_to_likely_partners(origin: ast.Call) -> dict[ast.AST, Move]:
    """By the operation, whose result is on that device too."""
    moves: dict[ast.AST, Move] = {}
    if not predates_mps(project_of(origin)) or is_meant_for_cpu(origin):
        return moves
    journey = journey_of(origin)
    if journey.is_moved:
        return moves
    settled = {meeting.operation for meeting in journey.meetings}
    for trail in journey.visited:
        operand, operation = trail.node, operation_on(trail)
        if trail.path or trail.calls or operation in settled or not isinstance(operand, ast.expr):
            continue
        partners = _partners(trail, operation) or _beside_in_unseen_layer(operand, origin)
        leader = next(filter(None, map(likely_leader, partners)), None)
        if leader and _can_join(trail, leader, origin) and settled.isdisjoint(sources_of(trail)):
            settled.add(operation)
            move = rebound if is_written(operand) else moved_to
            if edit := move(operand, device_of_leader(leader)):
                moves[operation] = once(operand, Move(Fix(operand, MAY_BE_APART, edit), False))
    return moves


def _partners(trail: Trail, operation: ast.AST) -> list[ast.AST]:
    if isinstance(operation, ast.Subscript):
        is_table = operation.value is trail.node and is_read(operation)
        return [operation.slice] if is_table and isinstance(operation.slice, ast.Name) else []
    found = shared_by(operation)
    if not found or found.layer or not has_operand(operation, trail):
        return []
    return [node for node, path in found.operands if node and not path and node is not trail.node]


def _beside_in_unseen_layer(operand: ast.expr, origin: ast.Call) -> list[ast.AST]:
    """A layer or a loss may want lengths and labels on the CPU, but not a state or a mask."""
    call = call_given(operand)
    if not call or operand not in call.args[1:] or factory_name(origin) not in _FILLED:
        return []
    if library_name(call.func) or calls.sites(call) or shared_by(call):
        return []
    is_loss = re.search("crit|loss", last_name(call.func) or "", re.I)
    is_layer = method_around(call) and is_taken_from_module(call.func)
    is_float = {kind.dtype for kind in only(value_of(operand), Tensor)} == {"float"}
    return [call.args[0]] if is_float and (is_loss or is_layer) else []


def _can_join(trail: Trail, leader: ast.expr, origin: ast.Call) -> bool:
    operand = trail.node
    if is_meant_for_cpu(operand) or runs_while_built(operand) or is_only_shown(origin, operand):
        return False
    if may_be_number(operand) or value_of(operand) >= NONE or 0 in possible_ranks(operand):
        return False
    is_open = _takes_numbers(operand) or isinstance(parent(operand), ast.Subscript)
    if is_open and (may_be_element(operand) or not is_tensor_elsewhere(operand)):
        return False
    is_unsure = not is_tensor(leader) and where(leader) != Where.WEIGHTS
    if is_unsure and _may_be_elsewhere(operand) and _takes_numbers(operand):
        return False  # A 0-dim tensor on the CPU would pull it off its device.
    return not have_one_source(Trail(leader), trail)


def _may_be_elsewhere(operand: ast.AST) -> bool:
    return len(producers(operand)) > 1 and not is_on_cpu(operand)


def _takes_numbers(operand: ast.AST) -> bool:
    found = shared_by(user_of(operand))
    return bool(found and found.takes_numbers)
