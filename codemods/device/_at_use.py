"""Moves a CPU tensor where it is used, which changes nothing for code that works."""

import ast
from collections.abc import Iterable
from typing import NamedTuple

from torchmigrate.analysis.devices.building import method_around
from torchmigrate.analysis.devices.history import may_be_stray, may_become_number
from torchmigrate.analysis.devices.likely import device_of_leader, likely_leader, repeatable_parts
from torchmigrate.analysis.devices.meeting import Meeting, device_at, first_device, journey_of
from torchmigrate.analysis.devices.models import moves_module, moves_of
from torchmigrate.analysis.devices.moves import factory_name
from torchmigrate.analysis.devices.operands import is_part_of_module
from torchmigrate.analysis.devices.placed import Trail, is_on_cpu, reaches, sources_of
from torchmigrate.analysis.devices.places import WITH_MODEL, Where
from torchmigrate.analysis.devices.sharing import distributions_of
from torchmigrate.analysis.devices.weights import DeviceOf, own_weight
from torchmigrate.analysis.kinds import UNKNOWN, Made, Tensor, only, some
from torchmigrate.analysis.memo import memo
from torchmigrate.analysis.programs import under_main_check
from torchmigrate.analysis.scopes import owning_scope, running_scope
from torchmigrate.analysis.syntax import (
    all_arguments,
    enclosing_def,
    is_method_call,
    is_repeatable,
    method_called_on,
    names_under,
    parent,
    position,
    receiver,
    same_code,
    source_of,
    statement_of,
    targets_of,
)
from torchmigrate.analysis.tensors.memory import is_in_place, is_stored_into
from torchmigrate.analysis.values import is_tensor, possible_ranks, untraced_parameter, value_of
from torchmigrate.engine.codemod import Fix, Report
from torchmigrate.plan import Effect
from torchmigrate.rewriting import Code, Edit, replace
from torchmigrate.sources.source import Source

from ._default import STATE_TO
from ._exempt import (
    is_made_from,
    may_be_number,
    may_be_unseen_number,
    may_join_as_number,
    meets_only_itself,
    starts_as_number,
)
from ._moving import moved_beside, moved_to, rebound, value_moved
from ._sites import site_of

MAY_BE_APART = "this tensor may be on the CPU, but is used with one that may be on a device"
_IF_TENSOR = "{x}.to({device}) if $torch.is_tensor({x}) else {x}"
_REMEDY = "move it with `.to(...)` to the device of what it is used with"


class Move(NamedTuple):
    outcome: Fix | Report
    is_state: bool


def is_with_weights(meeting: Meeting) -> bool:
    """Whether weights take part in the operation, or in the next one that its result meets."""
    if meeting.may_be_on_cpu:
        return False
    if Where.WEIGHTS in meeting.where:
        return True
    return any(Where.WEIGHTS in later.where for later in journey_of(meeting.operation).meetings)


def moved_when_used(meeting: Meeting, is_state: bool) -> Move | None:
    """None where the fault, if it is one, is a caller's, and the device cannot be named there."""
    if meets_only_itself(meeting):
        return None
    if distributions := distributions_of(meeting.operand.node):
        return _distribution_joining(meeting, distributions)
    entry, entered = meeting.entry, meeting.operand.calls
    if entry and isinstance(above := parent(entry), ast.keyword) and not above.arg:
        entry = None  # `**options` hides the tensor from the caller.
    if entry and (device := device_at(meeting, entry)):
        if is_made_from(entry, device):
            return None
        if edit := value_moved(entry, device, False):
            return once(entry, Move(Fix(entry, MAY_BE_APART, edit), is_state))
    if entry and not meeting.is_state and not _stays_in_model(meeting, entry):
        is_sure = Where.PLACED in meeting.where or moves_of(entered[0].func)
        # One tensor can move in the callee. Of a container's, it is unsure which one this is.
        if not is_sure or not is_tensor(entry):
            return once(entry, Move(_report(entry, meeting), is_state)) if is_sure else None
    return _moved_at_operation(meeting, is_state)


def _moved_at_operation(meeting: Meeting, is_state: bool) -> Move | None:
    operand, path, _ = meeting.operand
    is_listed = isinstance(operand, ast.Tuple | ast.List)
    while path and isinstance(path[0], int) and isinstance(operand, ast.Tuple | ast.List):
        operand, path = operand.elts[path[0]], path[1:]
    assert isinstance(operand, ast.expr)
    operand = _as_target(operand)
    if starts_as_number(operand) or may_join_as_number(operand, meeting):
        return None
    if fetches := _partners_fetched(operand, meeting):
        return once(meeting.operation, Move(Fix(operand, MAY_BE_APART, *fetches), is_state))
    edit = None
    if device := _device_at_use(meeting, operand):
        if is_made_from(operand, device) or _leads_partner(operand, meeting):
            return None
        is_one = not path and (not meeting.is_state or is_listed)
        if is_written(operand):
            edit = rebound(operand, device)
        elif is_one and may_be_unseen_number(operand, meeting):
            edit = replace(operand, _IF_TENSOR, x=operand, device=device.text)
        else:
            edit = value_moved(operand, device, is_one)
        if not edit and meeting.is_state:
            moved = Code("{move}({state}, {to})", move=STATE_TO, state=operand, to=device.text)
            edit = replace(operand, moved)
    if not edit and (meeting.may_be_on_cpu or any(map(may_be_stray, meeting.partners))):
        return None
    outcome = Fix(operand, MAY_BE_APART, edit) if edit else _report(operand, meeting)
    return once(operand, Move(outcome, is_state))


def _leads_partner(operand: ast.expr, meeting: Meeting) -> bool:
    """Whether an earlier operand goes to this one's device, so that the two would swap."""
    earlier = [each for each in meeting.partners if position(each.node) < position(operand)]
    made = (
        node for each in earlier for node in sources_of(each) if factory_name(node) or site_of(node)
    )
    leaders = {
        device.tensor
        for origin in made
        for rival in journey_of(origin).meetings
        if rival.operation is meeting.operation and position(rival.operand.node) < position(operand)
        if (device := _device_at_use(rival, operand))
    }
    return not leaders.isdisjoint(map(ast.unparse, ast.walk(operand)))


def _distribution_joining(meeting: Meeting, makers: list[ast.Call]) -> Move:
    """It cannot move, so its tensors do where it is made; else what it scores is fetched."""
    use, scoring = meeting.operand.node, meeting.operation
    assert isinstance(use, ast.expr)
    devices = {maker: _device_at_origin(meeting, maker) for maker in makers}
    if all(devices.values()):
        edits = [
            moved_to(given, device)
            for maker, device in devices.items()
            for given in all_arguments(maker)
            if device and is_tensor(given)
        ]
        return once(makers[0], Move(Fix(makers[0], MAY_BE_APART, *edits), is_state=False))
    is_scored = is_method_call(scoring, "log_prob")
    if not is_scored or not is_on_cpu(use) or not (device := _device_at_use(meeting, use)):
        return once(use, Move(_report(use, meeting), is_state=False))
    assert isinstance(scoring, ast.Call)
    fetched = replace(scoring.args[0], "{value}.cpu()", value=scoring.args[0])
    return once(
        use, Move(Fix(use, MAY_BE_APART, fetched, moved_to(scoring, device)), is_state=False)
    )


def _device_at_origin(meeting: Meeting, maker: ast.Call) -> DeviceOf | None:
    if running_scope(maker) is not running_scope(meeting.operation):
        return None
    return device_at(meeting, maker) or (own_weight(maker) if is_with_weights(meeting) else None)


def joining_modules(placement: ast.Call) -> list[Edit]:
    """A global is placed before anyone has said where the modules that use it will be."""
    if enclosing_def(placement) or under_main_check(placement) or moves_module(placement):
        return []
    return edits_at_use(
        meeting
        for meeting in journey_of(placement).meetings
        if (method_around(meeting.operation) or Where.ARGUMENT in meeting.where)
        and not meeting.operand.calls
        and _is_global(meeting.operand.node)
    )


def edits_at_use(meetings: Iterable[Meeting]) -> list[Edit]:
    moves = (moved_when_used(meeting, is_state=False) for meeting in meetings)
    fixes = [move.outcome for move in moves if move and isinstance(move.outcome, Fix)]
    return [edit for fix in fixes for edit in fix.edits]


def _is_global(read: ast.AST) -> bool:
    names = names_under(read)
    return any(
        isinstance(owning_scope(name.id, name), ast.Module) and some(value_of(name), Tensor)
        for name in names
    )


def _report(tensor: ast.expr, meeting: Meeting) -> Report:
    is_sure = is_on_cpu(tensor) and not meeting.where & (Where.CPU | Where.UNKNOWN)
    return Report(tensor, MAY_BE_APART, _REMEDY, None if is_sure else Effect.ADVICE)


def _as_target(operand: ast.expr) -> ast.expr:
    """In `out[i] = out[i] + x` and `out.mul_(a).add_(x)`, one move of `out` serves every step."""
    edited = operand
    while is_in_place(edited):
        edited = receiver(edited)
    if is_repeatable(edited) and edited is not operand:
        return edited
    targets = targets_of(statement_of(operand))
    written = (each.value for each in targets if isinstance(each, ast.Subscript))
    return next((each for each in written if same_code(each, operand)), operand)


def _stays_in_model(meeting: Meeting, entry: ast.expr) -> bool:
    """Whether a module hands it to a helper method, or to a cell's layers beside the input."""
    method = method_around(meeting.operation)
    if not method or not method_around(entry):
        return False
    is_beside = meeting.layer and entry in meeting.operand.calls[0].args[1:]
    return method.name != "forward" or bool(is_beside and only(value_of(entry) - UNKNOWN, Tensor))


def once(node: ast.AST, move: Move) -> Move:
    """Several tensors can reach one use, which needs one move."""
    return _moves_in(source_of(node)).setdefault(node, move)


@memo
def _moves_in(source: Source) -> dict[ast.AST, Move]:
    return {}


def _device_at_use(meeting: Meeting, operand: ast.expr) -> DeviceOf | None:
    device = device_at(meeting, operand)
    if device is None and is_with_weights(meeting):
        device = own_weight(operand) or first_device(
            journey_of(meeting.operation).meetings, operand
        )
    return device or (None if meeting.layer else _device_of_partners(meeting))


def _device_of_partners(meeting: Meeting) -> DeviceOf | None:
    partners = [node for node, path, _ in meeting.partners if not path]
    parts = (part for partner in partners for part in repeatable_parts(partner))
    for part in parts:
        is_shown = part in partners or (is_tensor(part) and 0 not in possible_ranks(part))
        if is_shown and _can_lead(part):
            # Nothing but its place among a module's inputs says that it is no number.
            is_assumed = untraced_parameter(part) and not likely_leader(part)
            return device_of_leader(part) if is_assumed else DeviceOf(ast.unparse(part))
    return next(map(device_of_leader, filter(None, map(likely_leader, partners))), None)


def _can_lead(partner: ast.AST) -> bool:
    """One that may be moved itself cannot, or the two would swap devices."""
    trail = Trail(partner)
    if some(value_of(partner), Made) or may_be_number(partner):
        return False  # Neither a distribution nor a number has a `device`.
    may_be_anywhere = reaches(trail, WITH_MODEL | Where.ARGUMENT)
    return may_be_anywhere and not may_be_stray(trail) and not may_become_number(trail)


def is_written(operand: ast.expr) -> bool:
    """A temporary may be edited as a copy, unless the edit is all that its statement does."""
    edit = method_called_on(operand)
    if is_in_place(edit):
        return is_repeatable(operand) or type(parent(edit)) is ast.Expr
    return is_stored_into(operand)


def _partners_fetched(total: ast.expr, meeting: Meeting) -> list[Edit]:
    """A tensor that only collects results stays on the CPU, where other code may expect it."""
    above, method = parent(total), method_called_on(total)
    is_filled = isinstance(above, ast.Subscript) or (method and type(parent(method)) is ast.Expr)
    if not (is_filled and is_written(total) and is_repeatable(total)) or is_part_of_module(total):
        return []
    given = [node for node, path, _ in meeting.partners if not path and isinstance(node, ast.expr)]
    return [moved_beside(node, total) for node in given if not may_be_number(node)]
