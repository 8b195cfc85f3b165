"""Which meetings of a CPU tensor with other tensors fail on a device."""

import ast

from torchmigrate.analysis.devices.building import runs_while_built
from torchmigrate.analysis.devices.history import is_moved_on_some_paths, may_be_stray
from torchmigrate.analysis.devices.meeting import Journey, Meeting, journey_of
from torchmigrate.analysis.devices.moves import factory_name
from torchmigrate.analysis.devices.placed import Trail, reaches
from torchmigrate.analysis.devices.places import WITH_MODEL, Where
from torchmigrate.analysis.syntax import (
    enclosing_def,
    last_name,
    method_name,
    project_of,
    without_call,
)
from torchmigrate.analysis.tensors.operations import rearranged_from

from ._exempt import is_followed
from ._intent import is_meant_for_cpu, minds_devices, predates_mps


def meetings_of(origin: ast.AST) -> list[Meeting]:
    """The operations that fail on a device because this CPU tensor takes part."""
    if is_meant_for_cpu(origin):
        return []
    journey = journey_of(origin)
    if journey.is_moved and not journey.is_only_registered:
        return []
    # A function that nothing calls may be given tensors on a device, as a library's is.
    is_library = any(map(_meets_only_arguments, journey.meetings))
    takes_any = is_library and predates_mps(project_of(origin)) and not _takes_fixtures(origin)
    return [
        meeting
        for meeting in journey.meetings
        if (takes_any or meeting.where & WITH_MODEL)
        and not is_moved_on_some_paths(meeting.operand)
        and not (journey.is_moved and reaches(meeting.operand, Where.WEIGHTS))
        and not is_meant_for_cpu(meeting.operation)
        and not _is_during_construction(meeting)
        and not _is_placeholder(origin, meeting)
        and not is_followed(meeting)
        and not _is_among_kin(meeting, journey)
        and (meeting.is_state or not minds_devices(origin))
    ]


def _takes_fixtures(node: ast.AST) -> bool:
    decorators = getattr(enclosing_def(node), "decorator_list", ())
    return any(last_name(without_call(each)) == "fixture" for each in decorators)


def _meets_only_arguments(meeting: Meeting) -> bool:
    """A CPU tensor that an argument was computed with earlier has joined it by then."""
    if meeting.where & ~(Where.UNKNOWN | Where.CPU) != Where.ARGUMENT:
        return False
    is_left = meeting.may_be_on_cpu or not any(map(_is_given, meeting.partners))
    return Where.CPU not in meeting.where or not is_left


def _is_given(partner: Trail) -> bool:
    return reaches(partner, Where.ARGUMENT) and not _may_be_left(partner)


def _may_be_left(partner: Trail) -> bool:
    """Reshaping a CPU tensor joins it with nothing."""
    reshaped = rearranged_from(partner.node) if method_name(partner.node) else None
    return _may_be_left(partner._replace(node=reshaped)) if reshaped else may_be_stray(partner)


def _is_among_kin(meeting: Meeting, journey: Journey) -> bool:
    """Parts of one tensor, such as the two directions of a state, would only swap devices."""
    kin = {each.operand.node for each in journey.meetings if each.operation is meeting.operation}
    partners = {partner.node for partner in meeting.partners}
    return bool(partners) and not meeting.layer and partners <= kin


def _is_placeholder(origin: ast.AST, meeting: Meeting) -> bool:
    """An empty tensor is replaced or resized before it is used, unless `cat` extends it."""
    is_empty = (
        factory_name(origin)
        and isinstance(origin, ast.Call)
        and not origin.keywords
        and [*map(ast.unparse, origin.args)] in ([], ["[]"])
    )
    is_extended = last_name(getattr(meeting.operation, "func", origin)) == "cat"
    return bool(is_empty and (meeting.entry or not is_extended))


def _is_during_construction(meeting: Meeting) -> bool:
    """As when a constructor passes zeros through its layers to learn a size."""
    return Where.PLACED not in meeting.where and runs_while_built(
        meeting.entry or meeting.operation
    )
