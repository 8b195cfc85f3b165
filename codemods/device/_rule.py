"""Which device takes the place of a hard-coded one.

In order: a device in scope, that of a tensor that it meets, that of the module's weights, a new
parameter, and the default device.
"""

import ast
from collections.abc import Sequence

from torchmigrate.analysis.calls import callers
from torchmigrate.analysis.devices.building import runs_in_init
from torchmigrate.analysis.devices.hardcoded import guarded_placements
from torchmigrate.analysis.devices.meeting import Meeting, journey_of
from torchmigrate.analysis.devices.models import moves_module
from torchmigrate.analysis.devices.placed import is_on_cpu, sources_of
from torchmigrate.analysis.devices.places import WITH_MODEL, Where
from torchmigrate.analysis.devices.switches import switch_in_scope
from torchmigrate.analysis.memo import memo
from torchmigrate.analysis.programs import programs_with, under_main_check
from torchmigrate.analysis.scopes import running_scope
from torchmigrate.analysis.syntax import Def, enclosing_def, method_name, receiver, source_of
from torchmigrate.analysis.walks import reachable
from torchmigrate.rewriting import Code, Edit
from torchmigrate.sources.source import Source

from ._at_hand import any_weight, device_at_hand, is_particular, switched_device
from ._at_use import edits_at_use
from ._beside_model import beside_model
from ._buffers import buffer_for, may_be_overwritten
from ._by_default import default_for
from ._by_parameter import from_parameter, needs_device, open_sites, parameter_of
from ._intent import is_only_shown
from ._sites import PlacingSite, site_of, sites_of_scope
from ._variable import Choice, free_name, set_before, statement_before


def device_for(site: PlacingSite) -> Choice:
    if shared := beside_model(running_scope(site.call)).get(site):
        return shared
    if known := device_at_hand(site):
        return _switch_variable(running_scope(site.call)).get(site, known)
    if passed := parameter_of(site):
        device, edits = from_parameter(site, passed)
        # Users who build a module themselves pass no device, whatever the project's callers do.
        is_settled = passed.supplied and not _is_left_behind(site.call)
        return Choice(device, edits if is_settled else [*edits, *_joins_at_use(site)])
    device, edits = default_for(site)
    return Choice(device, [*edits, *_joins_at_use(site)])


def _joins_at_use(site: PlacingSite) -> list[Edit]:
    """The default device is not where a switch, or whoever builds a module, may put the model."""
    call = site.call
    may_part = _program_has_switch(source_of(call)) or _is_left_behind(call)
    if not may_part or is_particular(site) or moves_module(call) or journey_of(call).is_moved:
        return []
    if may_be_overwritten(call):
        return []
    if any(moves_module(other.call) for other in open_sites(running_scope(call))):
        return []  # The model beside it goes to the default device too.
    meetings = journey_of(call).meetings
    states = [each for each in meetings if each.is_state]  # Once that has moved, the rest follows.
    return edits_at_use(
        meeting
        for meeting in reachable(states or meetings, _after_its_like)
        if meeting.where & _may_be_elsewhere(call)
        and running_scope(meeting.operation) is not running_scope(call)
        and not _meets_only_its_like(meeting)
        and not (under_main_check(call) and meeting.operand.calls)
        and not is_only_shown(call, meeting.operation)
    )


def _may_be_elsewhere(call: ast.Call) -> Where:
    """A batch arrives with its like, so only a model can be on another device."""
    tensor = receiver(call) if method_name(call) in ("cuda", "to", "type") else None
    is_batch = source_of(call).is_script or (tensor is not None and not is_on_cpu(tensor))
    return Where.WEIGHTS if is_batch and not _is_left_behind(call) else WITH_MODEL


def _is_left_behind(call: ast.Call) -> bool:
    """Whether it is made while a module is built, and cannot be registered to move with it."""
    function = enclosing_def(call)
    if function is None or buffer_for(call):
        return False
    builders = callers(function).sites if function.name == "__init__" else ()
    functions = (function, *(enclosing_def(site.call) for site in builders))
    return any(each and runs_in_init(each) for each in functions)


@memo
def _program_has_switch(source: Source) -> bool:
    return any(map(guarded_placements, programs_with(source)))


def _after_its_like(meeting: Meeting) -> Sequence[Meeting]:
    return journey_of(meeting.operation).meetings if _meets_only_its_like(meeting) else ()


def _meets_only_its_like(meeting: Meeting) -> bool:
    """Two tensors that both go to the default device gain nothing from following each other."""
    sites = (site for each in meeting.partners for site in map(site_of, sources_of(each)) if site)
    return meeting.where & ~Where.CPU == Where.PLACED and any(map(_takes_default, sites))


def _takes_default(site: PlacingSite) -> bool:
    return not device_at_hand(site) and not ((passed := parameter_of(site)) and passed.supplied)


@memo
def _switch_variable(scope: ast.AST) -> dict[PlacingSite, Choice]:
    """Sites that follow the same switch, or unnamed weights, share a variable."""
    sites = sites_of_scope(scope)
    switched = [
        site
        for site in sites
        if needs_device(site) and (known := device_at_hand(site)) and isinstance(known.device, Code)
    ]
    if len(switched) < 2 or not isinstance(scope, Def | ast.Module) or open_sites(scope):
        return {}
    first, name = statement_before([site.call for site in switched], scope), free_name(scope)
    device = (any_weight(first) or switched_device(first)) if first else None
    if not first or not name or not device:
        return {}
    same = [site for site in switched if switch_in_scope(site.call) == switch_in_scope(first)]
    return dict.fromkeys(same, set_before(first, name, device))
