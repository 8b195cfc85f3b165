"""Which device takes the place of a hard-coded one.

In order: a device in scope, that of a tensor that it meets, that of the module's weights, a new
parameter, and the default device.
"""

import ast
from collections.abc import Sequence
from typing import NamedTuple

from torchmigrate.analysis.classes import class_of, is_torch_module
from torchmigrate.analysis.devices.guards import is_entry_point, under_main_check
from torchmigrate.analysis.devices.hardcoded import (
    gpu_numbers,
    gpu_of,
    guarded_placements,
    placements,
)
from torchmigrate.analysis.devices.meeting import device_met_by, own_weight
from torchmigrate.analysis.devices.neighbours import neighbour_of
from torchmigrate.analysis.devices.programs import programs_with
from torchmigrate.analysis.devices.receivers import moves_module
from torchmigrate.analysis.devices.repeating import is_set_once, is_valid_at
from torchmigrate.analysis.devices.scope import (
    device_in_scope,
    gpu_option_in_scope,
    switch_in_scope,
)
from torchmigrate.analysis.kinds import Made, only
from torchmigrate.analysis.memo import memo
from torchmigrate.analysis.scopes import owning_scope, running_scope
from torchmigrate.analysis.syntax import (
    Def,
    enclosing_def,
    is_repeatable,
    parent,
    position,
    receiver,
    source_of,
)
from torchmigrate.analysis.values import value_of
from torchmigrate.rewriting import Code, Edit, insert_before
from torchmigrate.sources.source import Source

from ._buffers import follows_module
from ._default import default_device
from ._indices import tensor_devices_for
from ._sites import Site, sites_in
from ._threading import Thread, thread
from ._variable import free_name, runs_no_function_before, statement_before


class Choice(NamedTuple):
    device: Code | ast.expr | str
    edits: Sequence[Edit] = ()


def needs_device(site: Site) -> bool:
    return bool(site.gpu) or _must_stay_as_asked(site) or not follows_module(site.call)


def device_for(site: Site) -> Choice:
    if known := _known(site):
        return _switch_variable(running_scope(site.call)).get(site, known)
    if passed := _parameter_of(site):
        return _from_parameter(site, passed)
    return _defaults(source_of(site.call)).get(site) or Choice(_default_at(site))


@memo
def _known(site: Site) -> Choice | None:
    """A device that the code already has."""
    call, gpu = site.call, site.gpu
    if isinstance(gpu, ast.expr):
        if edits := tensor_devices_for(gpu):
            return Choice(gpu, edits)
        if (made := only(value_of(gpu), Made)) and all(
            kind.name == "torch.device" for kind in made
        ):
            return Choice(gpu)
    if _must_stay_as_asked(site):
        return None
    if moves_module(call):
        # A layer that is made on the spot runs beside the module's other layers.
        is_new = isinstance(call.func, ast.Attribute) and isinstance(receiver(call), ast.Call)
        weight = own_weight(call) if is_new and _is_kept_local(call) else None
        device = weight.text if weight else None if _is_particular(site) else _in_scope(call)
    else:
        device = _nearby(call) if _is_particular(site) else device_at(call)
    return Choice(device) if device else None


def _is_particular(site: Site) -> bool:
    """Whether it asks for a GPU that a device in scope may not be: any but a lone number."""
    if not isinstance(site.gpu, int) or site.gpu == 0:
        return bool(site.gpu)
    return None in map(gpu_of, placements(source_of(site.call)))


def _must_stay_as_asked(site: Site) -> bool:
    """In a `cuda()` method, and in one part of a model that other files put on other GPUs."""
    function, source = enclosing_def(site.call), source_of(site.call)
    if function and function.name == "cuda":
        return True
    return isinstance(site.gpu, int) and len(_gpus_in_program(source)) > 1


@memo
def _gpus_in_program(source: Source) -> frozenset[int]:
    return frozenset().union(*map(gpu_numbers, programs_with(source)))


def _is_kept_local(call: ast.Call) -> bool:
    function = enclosing_def(call)
    stores = getattr(parent(call), "targets", ())
    is_stored = any(not isinstance(target, ast.Name) for target in stores)
    return function is not None and function.name == "forward" and not is_stored


def device_at(call: ast.Call) -> Code | str | None:
    """The device for the tensor that a call gives, if the code around the call has one."""
    name = device_in_scope(call)
    is_local = name is not None and "." not in name and isinstance(owning_scope(name, call), Def)
    if not is_local and _follows_weights(call) and (met := _nearby(call)):
        return met
    return _in_scope(call) or _nearby(call)


def _follows_weights(node: ast.AST) -> bool:
    """Replicas and `model.to(...)` move tensors and weights, but not a stored device."""
    function = enclosing_def(node)
    cls = class_of(function) if function else None
    return cls is not None and is_torch_module(cls)


def _in_scope(at: ast.AST) -> Code | str | None:
    return device_in_scope(at) or switched_device(at)


def switched_device(at: ast.AST) -> Code | None:
    """The program's own switch, as an expression that gives a device."""
    switch = switch_in_scope(at)
    if switch is None:
        return None
    on = (
        Code('"cuda"')
        if switch.checks_hardware and not switch.gpu
        else default_device(at, switch.gpu)
    )
    template = '{on} if {test} else "cpu"' if switch.outcome else '"cpu" if {test} else {on}'
    return Code(template, on=on, test=Code("{test}", test=switch.test))


@memo
def _switch_variable(scope: ast.AST) -> dict[Site, Choice]:
    """Sites that follow the same switch share a variable."""
    sites = _sites_by_scope(source_of(scope))[scope]
    switched = [
        site
        for site in sites
        if needs_device(site) and (known := _known(site)) and isinstance(known.device, Code)
    ]
    if len(switched) < 2 or not isinstance(scope, Def | ast.Module) or _open_sites(scope):
        return {}
    first, name = statement_before([site.call for site in switched], scope), free_name(scope)
    device = switched_device(first) if first else None
    if not first or not name or not device:
        return {}
    same = [site for site in switched if switch_in_scope(site.call) == switch_in_scope(first)]
    setting = insert_before(first, "{name} = {device}", name=name, device=device)
    return dict.fromkeys(same, Choice(name, [setting]))


def _nearby(call: ast.Call) -> str | None:
    """Where the code itself decides the model's device, asking a tensor would go in a circle."""
    source = source_of(call)
    is_decided = _decides_device(running_scope(call)) or (
        _builds_model_on_import(source) and not _follows_weights(call)
    )
    if is_decided and not guarded_placements(source):
        return None
    met = device_met_by(call) or neighbour_of(call)
    return met.text if met else None


@memo
def _decides_device(scope: ast.AST) -> bool:
    if isinstance(scope, ast.Module) or (isinstance(scope, Def) and is_entry_point(scope)):
        return True
    sites = _sites_by_scope(source_of(scope)).get(scope, ())
    return any(moves_module(site.call) and not _is_kept_local(site.call) for site in sites)


@memo
def _builds_model_on_import(source: Source) -> bool:
    sites = _sites_by_scope(source).get(source.tree, ())
    return any(moves_module(site.call) and not under_main_check(site.call) for site in sites)


@memo
def _sites_by_scope(source: Source) -> dict[ast.AST, list[Site]]:
    found: dict[ast.AST, list[Site]] = {}
    for site in sites_in(source).values():
        found.setdefault(running_scope(site.call), []).append(site)
    return found


@memo
def _open_sites(scope: ast.AST) -> list[Site]:
    sites = _sites_by_scope(source_of(scope)).get(scope, ())
    return [site for site in sites if needs_device(site) and not _known(site)]


def _parameter_of(site: Site) -> Thread | None:
    scope = running_scope(site.call)
    if not isinstance(scope, Def) or not _takes_parameter(site):
        return None
    passed = thread(scope, device_at)
    is_offered = _has_keyword_site(scope) and not is_entry_point(scope)
    return passed if passed and (passed.supplied or is_offered) else None


def _takes_parameter(site: Site) -> bool:
    return not _is_particular(site) and not _must_stay_as_asked(site)


@memo
def _has_keyword_site(scope: ast.AST) -> bool:
    return any(site.is_keyword and _takes_parameter(site) for site in _open_sites(scope))


def _from_parameter(site: Site, passed: Thread) -> Choice:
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


def _wanted(site: Site) -> str | ast.expr | None:
    if isinstance(site.gpu, int):
        return str(site.gpu)
    return site.gpu or gpu_option_in_scope(site.call)


def _default_at(site: Site) -> Code:
    return default_device(site.call, _wanted(site), for_outsiders=_is_only_for_outsiders(site))


def _is_only_for_outsiders(site: Site) -> bool:
    """Whether no program of the project reaches the function."""
    scope = running_scope(site.call)
    passed = thread(scope, device_at) if isinstance(scope, Def) else None
    return passed is not None and passed.complete and not passed.supplied


def _spelling(site: Site) -> str | None:
    wanted = _wanted(site)
    return ast.unparse(wanted) if isinstance(wanted, ast.expr) else wanted


@memo
def _defaults(source: Source) -> dict[Site, Choice]:
    """Sites that want the same default device share a variable, a global one if they can."""
    waiting = {
        scope: [site for site in _open_sites(scope) if not _parameter_of(site)]
        for scope in _sites_by_scope(source)
        if isinstance(scope, Def | ast.Module)
    }
    inner = [site for scope, sites in waiting.items() if scope is not source.tree for site in sites]
    found = _sharing(waiting.pop(source.tree, []), source.tree, inner)
    for scope, sites in waiting.items():
        found |= _sharing([site for site in sites if site not in found], scope, [])
    return found


def _sharing(sites: Sequence[Site], scope: ast.AST, inner: Sequence[Site]) -> dict[Site, Choice]:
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


def _is_same_throughout(sites: Sequence[Site], first: ast.stmt) -> bool:
    """Whether the GPU that the sites ask for can be read once, before a statement."""
    asked = [site.gpu for site in sites if isinstance(site.gpu, ast.expr)]
    if any(site.gpu is None and _wanted(site) for site in sites) and not gpu_option_in_scope(first):
        return False
    return all(is_repeatable(gpu) and is_valid_at(gpu, first) and is_set_once(gpu) for gpu in asked)
