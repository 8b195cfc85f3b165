"""Which device takes the place of a hard-coded one.

In order: a device in scope, that of a tensor that it meets, that of the module's weights, a new
parameter, and the default device.
"""

import ast
from collections.abc import Sequence

from torchmigrate.analysis.calls import callers
from torchmigrate.analysis.devices.guards import is_behind_switch
from torchmigrate.analysis.devices.hardcoded import guarded_placements
from torchmigrate.analysis.devices.meeting import Meeting, journey_of
from torchmigrate.analysis.devices.models import moves_module
from torchmigrate.analysis.devices.own_methods import calls_of_own_method
from torchmigrate.analysis.devices.placed import WITH_MODEL, Trail, Where, is_on_cpu, upstream
from torchmigrate.analysis.devices.repeating import is_set_once, is_valid_at
from torchmigrate.analysis.devices.switches import gpu_option_in_scope, switch_in_scope
from torchmigrate.analysis.devices.weights import runs_in_init
from torchmigrate.analysis.memo import memo
from torchmigrate.analysis.programs import is_entry_point, programs_with, under_main_check
from torchmigrate.analysis.scopes import owning_scope, running_scope
from torchmigrate.analysis.syntax import (
    Def,
    enclosing,
    enclosing_def,
    is_repeatable,
    method_name,
    parent,
    position,
    receiver,
    source_of,
)
from torchmigrate.analysis.walks import reachable
from torchmigrate.engine.codemod import Fix
from torchmigrate.rewriting import Code, Edit, insert_before
from torchmigrate.sources.source import Source

from ._at_hand import (
    Choice,
    any_weight,
    decides_device,
    device_at_hand,
    device_for_modules,
    device_for_tensors,
    is_particular,
    must_stay_as_asked,
    switched_device,
)
from ._at_use import moved_when_used
from ._beside_model import beside_model
from ._buffers import buffer_for, follows_module
from ._default import default_device
from ._intent import is_only_shown
from ._sites import PlacingSite, sites_by_scope, sites_in
from ._threading import Thread, thread
from ._variable import free_name, runs_no_function_before, statement_before


def needs_device(site: PlacingSite) -> bool:
    return bool(site.gpu) or must_stay_as_asked(site) or not follows_module(site.call)


def device_for(site: PlacingSite) -> Choice:
    if shared := beside_model(running_scope(site.call)).get(site):
        return shared
    if known := device_at_hand(site):
        return _switch_variable(running_scope(site.call)).get(site, known)
    if passed := _parameter_of(site):
        device, edits = _from_parameter(site, passed)
        # Users who build a module themselves pass no device, whatever the project's callers do.
        is_settled = passed.supplied and not _is_left_behind(site.call)
        return Choice(device, edits if is_settled else [*edits, *_joins_at_use(site)])
    device, edits = _defaults(source_of(site.call)).get(site) or Choice(_default_at(site))
    return Choice(device, [*edits, *_joins_at_use(site)])


def _joins_at_use(site: PlacingSite) -> list[Edit]:
    """The default device is not where a switch, or whoever builds a module, may put the model."""
    call = site.call
    may_part = _program_has_switch(source_of(call)) or _is_left_behind(call)
    if not may_part or is_particular(site) or moves_module(call) or journey_of(call).is_moved:
        return []
    if any(moves_module(other.call) for other in _open_sites(running_scope(call))):
        return []  # The model beside it goes to the default device too.
    meetings = journey_of(call).meetings
    states = [each for each in meetings if each.is_state]  # Once that has moved, the rest follows.
    moves = (
        moved_when_used(meeting, is_state=False)
        for meeting in reachable(states or meetings, _after_its_like)
        if meeting.where & _may_be_elsewhere(call)
        and running_scope(meeting.operation) is not running_scope(call)
        and not _meets_only_its_like(meeting)
        and not (under_main_check(call) and meeting.operand.calls)
        and not is_only_shown(call, meeting.operation)
    )
    fixes = [move.outcome for move in moves if move and isinstance(move.outcome, Fix)]
    return [edit for fix in fixes for edit in fix.edits]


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
    earlier = (each for partner in meeting.partners for each in upstream(partner))
    made = [each.node for each in earlier if isinstance(each, Trail)]
    sites = (
        site for node in made for site in sites_in(source_of(node)).values() if site.call is node
    )
    return meeting.where & ~Where.CPU == Where.PLACED and any(map(_takes_default, sites))


def _takes_default(site: PlacingSite) -> bool:
    return not device_at_hand(site) and not ((passed := _parameter_of(site)) and passed.supplied)


@memo
def _switch_variable(scope: ast.AST) -> dict[PlacingSite, Choice]:
    """Sites that follow the same switch, or unnamed weights, share a variable."""
    sites = sites_by_scope(source_of(scope))[scope]
    switched = [
        site
        for site in sites
        if needs_device(site) and (known := device_at_hand(site)) and isinstance(known.device, Code)
    ]
    if len(switched) < 2 or not isinstance(scope, Def | ast.Module) or _open_sites(scope):
        return {}
    first, name = statement_before([site.call for site in switched], scope), free_name(scope)
    device = (any_weight(first) or switched_device(first)) if first else None
    if not first or not name or not device:
        return {}
    same = [site for site in switched if switch_in_scope(site.call) == switch_in_scope(first)]
    setting = insert_before(first, "{name} = {device}", name=name, device=device)
    return dict.fromkeys(same, Choice(name, [setting]))


@memo
def _open_sites(scope: ast.AST) -> list[PlacingSite]:
    sites = sites_by_scope(source_of(scope)).get(scope, ())
    waiting = (site for site in sites if site not in beside_model(scope))
    return [site for site in waiting if needs_device(site) and not device_at_hand(site)]


def _thread_for(function: Def) -> Thread | None:
    return thread(function, device_for_modules if decides_device(function) else device_for_tensors)


def _parameter_of(site: PlacingSite) -> Thread | None:
    scope = running_scope(site.call)
    if not isinstance(scope, Def) or not _takes_parameter(site):
        return None
    passed = _thread_for(scope)
    is_offered = _has_keyword_site(scope) and not is_entry_point(scope)
    return passed if passed and (passed.supplied or is_offered) else None


def _takes_parameter(site: PlacingSite) -> bool:
    return not is_particular(site) and not must_stay_as_asked(site)


@memo
def _has_keyword_site(scope: ast.AST) -> bool:
    return any(site.is_keyword and _takes_parameter(site) for site in _open_sites(scope))


def _from_parameter(site: PlacingSite, passed: Thread) -> Choice:
    function = running_scope(site.call)
    wanted = f"{site.gpu} if {passed.name} is None else {passed.name}" if site.gpu else passed.name
    resolved = default_device(site.call, wanted, for_outsiders=passed.complete)
    first = _shared_statement(function)
    if first is None:
        return Choice(resolved, passed.edits)
    resolving = insert_before(first, "{name} = {device}", name=passed.name, device=resolved)
    return Choice(passed.name, [*passed.edits, resolving])


@memo
def _shared_statement(function: ast.AST) -> ast.stmt | None:
    sharing = [site.call for site in _open_sites(function) if _takes_parameter(site)]
    return statement_before(sharing, function) if len(sharing) > 1 else None


def _wanted(site: PlacingSite) -> str | ast.expr | None:
    if isinstance(site.gpu, int):
        return str(site.gpu)
    return site.gpu or gpu_option_in_scope(site.call)


def _default_at(site: PlacingSite) -> Code:
    return default_device(site.call, _wanted(site), for_outsiders=_is_only_for_outsiders(site))


def _is_only_for_outsiders(site: PlacingSite) -> bool:
    """Calls that cannot be followed may reach a method whose object has placed its model."""
    scope, cls = running_scope(site.call), enclosing(site.call, ast.ClassDef)
    if isinstance(scope, Def) and scope.name == "cuda":
        return all(map(is_behind_switch, calls_of_own_method(scope)))
    sites = sites_by_scope(source_of(scope))
    return _is_unreached(scope) and all(
        _is_unreached(method)
        for method in (cls.body if cls else ())
        if any(moves_module(other.call) for other in sites.get(method, ()))
    )


def _is_unreached(scope: ast.AST) -> bool:
    """Whether no program of the project is seen to reach the function."""
    passed = _thread_for(scope) if isinstance(scope, Def) else None
    return passed is not None and passed.complete and not passed.supplied


def _spelling(site: PlacingSite) -> str | None:
    wanted = _wanted(site)
    return ast.unparse(wanted) if isinstance(wanted, ast.expr) else wanted


@memo
def _defaults(source: Source) -> dict[PlacingSite, Choice]:
    """Sites that want the same default device share a variable, a global one if they can."""
    waiting = {
        scope: [site for site in _open_sites(scope) if not _parameter_of(site)]
        for scope in sites_by_scope(source)
        if isinstance(scope, Def | ast.Module)
    }
    inner = [site for scope, sites in waiting.items() if _sees_global(scope) for site in sites]
    found = _sharing(waiting.pop(source.tree, []), source.tree, inner)
    for scope, sites in waiting.items():
        found |= _sharing([site for site in sites if site not in found], scope, [])
    return found


def _sees_global(scope: ast.AST) -> bool:
    """A function that relays a device to others has a parameter that would hide it."""
    if not isinstance(scope, Def):
        return False
    passed = thread(scope, device_for_tensors)
    return not (passed and passed.supplied)


def _sharing(
    sites: Sequence[PlacingSite], scope: ast.AST, inner: Sequence[PlacingSite]
) -> dict[PlacingSite, Choice]:
    alike = [site for site in sites if _spelling(site) == _spelling(sites[0])]
    first = statement_before([site.call for site in alike], scope) if alike else None
    name = free_name(scope)
    if first is None or name is None or not _is_same_throughout(alike, first):
        return {}
    if parent(first) is scope:
        alike += [
            site
            for site in inner
            if _spelling(site) == _spelling(sites[0])
            and (position(site.call) > position(first) or runs_no_function_before(first))
            and owning_scope(name, site.call) is None
            and _is_same_throughout([site], first)
        ]
    wanted = _spelling(sites[0])
    setting = insert_before(
        first,
        "{name} = {device}",
        name=name,
        device=default_device(first, wanted, for_outsiders=_is_only_for_outsiders(alike[0])),
    )
    return dict.fromkeys(alike, Choice(name, [setting])) if len(alike) > 1 else {}


def _is_same_throughout(sites: Sequence[PlacingSite], first: ast.stmt) -> bool:
    """Whether the GPU that the sites ask for can be read once, before a statement."""
    asked = [site.gpu for site in sites if isinstance(site.gpu, ast.expr)]
    if any(site.gpu is None and _wanted(site) for site in sites) and not gpu_option_in_scope(first):
        return False
    return all(is_repeatable(gpu) and is_valid_at(gpu, first) and is_set_once(gpu) for gpu in asked)
