"""Operands that meet a tensor on a device, and still need no move or cannot take one."""

import ast

from torchmigrate.analysis import calls
from torchmigrate.analysis.devices.history import have_one_source, is_sometimes_number
from torchmigrate.analysis.devices.meeting import Meeting
from torchmigrate.analysis.devices.placed import Trail, placements_behind
from torchmigrate.analysis.devices.places import Where
from torchmigrate.analysis.devices.sharing import shared_by
from torchmigrate.analysis.devices.takers import device_argument
from torchmigrate.analysis.devices.weights import DeviceOf
from torchmigrate.analysis.flow import sole_origin
from torchmigrate.analysis.kinds import NONE, UNKNOWN, Scalar, some
from torchmigrate.analysis.syntax import enclosing_def, is_repeatable, names_under, parent
from torchmigrate.analysis.tensors.usage import is_tensor_elsewhere
from torchmigrate.analysis.values import value_of
from torchmigrate.rewriting.edit import is_helper

from ._sites import site_of


def is_followed(meeting: Meeting) -> bool:
    """What a callee hard-codes onto CUDA is migrated to follow the input that it meets."""
    if not meeting.entry or meeting.layer or meeting.where & (Where.WEIGHTS | Where.INPUT):
        return False
    entered = {site.function for call in meeting.operand.calls for site in calls.sites(call)}
    placing = [call for partner in meeting.partners for call in placements_behind(partner)]
    return bool(placing) and all(
        enclosing_def(call) in entered and (site_of(call) or _was_migrated(call))
        for call in placing
    )


def _was_migrated(move: ast.AST) -> bool:
    device = device_argument(move) if isinstance(move, ast.Call) else None
    asked = (sole_origin(device) or device) if device else None
    return isinstance(asked, ast.Call) and any(is_helper(it.function) for it in calls.sites(asked))


def meets_only_itself(meeting: Meeting) -> bool:
    is_kin = [have_one_source(partner, meeting.operand) for partner in meeting.partners]
    return bool(is_kin) and all(is_kin) and not meeting.layer


def is_made_from(tensor: ast.expr, device: DeviceOf) -> bool:
    """As `Variable(x)` is, which is on the device of `x` already."""
    names = (node for node in names_under(tensor) if node is not tensor)
    return any(it.id == device.tensor and have_one_source(Trail(it), Trail(tensor)) for it in names)


def starts_as_number(total: ast.AST) -> bool:
    """After `loss = 0`, the total in `loss += x` has no device until it takes that of `x`."""
    is_updated = isinstance(update := parent(total), ast.AugAssign) and update.target is total
    return is_updated and may_be_number(total)


def may_join_as_number(operand: ast.expr, meeting: Meeting) -> bool:
    found = shared_by(meeting.operation)
    return bool(found and found.takes_numbers and is_sometimes_number(operand))


def may_be_unseen_number(operand: ast.expr, meeting: Meeting) -> bool:
    """As a weight is that callers may give as a tensor or as a number."""
    found = shared_by(meeting.operation)
    is_open = found and found.takes_numbers and value_of(operand) >= UNKNOWN
    return bool(is_open) and is_repeatable(operand) and not is_tensor_elsewhere(operand)


def may_be_number(node: ast.AST) -> bool:
    return bool(some(value_of(node) - NONE, Scalar)) or is_sometimes_number(node)
