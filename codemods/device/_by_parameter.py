"""The sites with no device at hand, and the new parameter that gives some of them one."""

import ast

from torchmigrate.analysis.memo import memo
from torchmigrate.analysis.programs import is_entry_point
from torchmigrate.analysis.scopes import running_scope
from torchmigrate.analysis.syntax import Def

from ._at_hand import (
    decides_device,
    device_at_hand,
    device_for_modules,
    device_for_tensors,
    is_particular,
    must_stay_as_asked,
)
from ._beside_model import beside_model
from ._buffers import follows_module
from ._default import default_device
from ._sites import PlacingSite, sites_of_scope
from ._threading import Thread, thread
from ._variable import Choice, set_before, statement_before


def needs_device(site: PlacingSite) -> bool:
    return bool(site.gpu) or must_stay_as_asked(site) or not follows_module(site.call)


@memo
def open_sites(scope: ast.AST) -> list[PlacingSite]:
    sites = sites_of_scope(scope)
    waiting = (site for site in sites if site not in beside_model(scope))
    return [site for site in waiting if needs_device(site) and not device_at_hand(site)]


def thread_for(function: Def) -> Thread | None:
    return thread(function, device_for_modules if decides_device(function) else device_for_tensors)


def parameter_of(site: PlacingSite) -> Thread | None:
    scope = running_scope(site.call)
    if not isinstance(scope, Def) or not _takes_parameter(site):
        return None
    passed = thread_for(scope)
    is_offered = _has_keyword_site(scope) and not is_entry_point(scope)
    return passed if passed and (passed.supplied or is_offered) else None


def _takes_parameter(site: PlacingSite) -> bool:
    return not is_particular(site) and not must_stay_as_asked(site)


@memo
def _has_keyword_site(scope: ast.AST) -> bool:
    return any(site.is_keyword and _takes_parameter(site) for site in open_sites(scope))


def from_parameter(site: PlacingSite, passed: Thread) -> Choice:
    function = running_scope(site.call)
    wanted = f"{site.gpu} if {passed.name} is None else {passed.name}" if site.gpu else passed.name
    resolved = default_device(site.call, wanted, for_outsiders=passed.complete)
    first = _shared_statement(function)
    if first is None:
        return Choice(resolved, passed.edits)
    return Choice(passed.name, [*passed.edits, *set_before(first, passed.name, resolved).edits])


@memo
def _shared_statement(function: ast.AST) -> ast.stmt | None:
    sharing = [site.call for site in open_sites(function) if _takes_parameter(site)]
    return statement_before(sharing, function) if len(sharing) > 1 else None
