"""The sites that are left with the default device, and the variables that they share."""

import ast
from collections.abc import Sequence

from torchmigrate.analysis.calls import callers
from torchmigrate.analysis.devices.guards import is_behind_switch
from torchmigrate.analysis.devices.models import moves_module
from torchmigrate.analysis.devices.mps import can_use_mps
from torchmigrate.analysis.devices.own_methods import calls_of_own_method
from torchmigrate.analysis.devices.repeating import is_set_once, is_valid_at
from torchmigrate.analysis.devices.switches import gpu_option_in_scope
from torchmigrate.analysis.memo import memo
from torchmigrate.analysis.scopes import owning_scope, running_scope
from torchmigrate.analysis.syntax import Def, enclosing, is_repeatable, parent, position, source_of
from torchmigrate.rewriting import Code
from torchmigrate.sources.source import Source

from ._at_hand import device_for_tensors
from ._beside_model import model_passed_in
from ._by_parameter import open_sites, parameter_of, thread_for
from ._default import default_device, weights_device_or
from ._sites import PlacingSite, sites_by_scope, sites_of_scope
from ._threading import thread
from ._variable import Choice, free_name, runs_no_function_before, set_before, statement_before


def default_for(site: PlacingSite) -> Choice:
    shared = _defaults(source_of(site.call)).get(site)
    return shared or Choice(_fallback(site, site.call, _wanted(site)))


def _fallback(site: PlacingSite, at: ast.AST, wanted: str | ast.expr | None) -> Code:
    """Where a switch or a user from outside places the model, it may not be on the default."""
    default = default_device(at, wanted, for_outsiders=_is_only_for_outsiders(site))
    scope = running_scope(site.call)
    model = model_passed_in(scope) if wanted is None and running_scope(at) is scope else None
    if model and isinstance(scope, Def):
        is_apart = not callers(scope).sites or not can_use_mps(source_of(at))
        return weights_device_or(model, default) if is_apart else default
    return default


def _wanted(site: PlacingSite) -> str | ast.expr | None:
    if isinstance(site.gpu, int):
        return str(site.gpu)
    return site.gpu or gpu_option_in_scope(site.call)


def _is_only_for_outsiders(site: PlacingSite) -> bool:
    """Calls that cannot be followed may reach a method whose object has placed its model."""
    scope, cls = running_scope(site.call), enclosing(site.call, ast.ClassDef)
    if isinstance(scope, Def) and scope.name == "cuda":
        return all(map(is_behind_switch, calls_of_own_method(scope)))
    return _is_unreached(scope) and all(
        _is_unreached(method)
        for method in (cls.body if cls else ())
        if any(moves_module(other.call) for other in sites_of_scope(method))
    )


def _is_unreached(scope: ast.AST) -> bool:
    """Whether no program of the project is seen to reach the function."""
    passed = thread_for(scope) if isinstance(scope, Def) else None
    return passed is not None and passed.complete and not passed.supplied


def _spelling(site: PlacingSite) -> str | None:
    wanted = _wanted(site)
    return ast.unparse(wanted) if isinstance(wanted, ast.expr) else wanted


@memo
def _defaults(source: Source) -> dict[PlacingSite, Choice]:
    """Sites that want the same default device share a variable, a global one if they can."""
    waiting = {
        scope: [site for site in open_sites(scope) if not parameter_of(site)]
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
    device = _fallback(alike[0], first, _spelling(sites[0]))
    return dict.fromkeys(alike, set_before(first, name, device)) if len(alike) > 1 else {}


def _is_same_throughout(sites: Sequence[PlacingSite], first: ast.stmt) -> bool:
    """Whether the GPU that the sites ask for can be read once, before a statement."""
    asked = [site.gpu for site in sites if isinstance(site.gpu, ast.expr)]
    if any(site.gpu is None and _wanted(site) for site in sites) and not gpu_option_in_scope(first):
        return False
    return all(is_repeatable(gpu) and is_valid_at(gpu, first) and is_set_once(gpu) for gpu in asked)
