"""A function that is handed a model puts all its tensors with it, through one variable."""

import ast
import re

from torchmigrate.analysis.devices.models import moves_module
from torchmigrate.analysis.devices.scope import device_in_scope
from torchmigrate.analysis.memo import memo
from torchmigrate.analysis.scopes import running_scope, visible_bindings
from torchmigrate.analysis.syntax import Def, is_inside

from ._at_hand import device_at_hand, is_particular, must_stay_as_asked
from ._sites import PlacingSite, sites_of_scope
from ._variable import Choice, free_name, set_before, statement_before

_OF_MODEL = re.compile(r"next\((\w+)\.parameters\(\)\)\.device")


@memo
def beside_model(function: ast.AST) -> dict[PlacingSite, Choice]:
    """The sites that meet the function's one model, and those that have no device of their own."""
    sites = sites_of_scope(function)
    if not isinstance(function, Def) or len(sites) < 2 or not all(map(_is_plain_tensor, sites)):
        return {}
    devices = {site: known.device for site in sites if (known := device_at_hand(site))}
    models = {found[0]: found[1] for it in devices.values() if (found := _OF_MODEL.match(str(it)))}
    if len(models) != 1:
        return {}
    [(device, model)] = models.items()
    sharing = [site for site in sites if devices.get(site, device) == device]
    first, name = statement_before([site.call for site in sharing], function), free_name(function)
    if len(sharing) < 2 or not first or not name or device_in_scope(first):
        return {}
    # The model must be bound, and have moved, by the time that the variable is set.
    meets_at_once = any(site in devices and is_inside(site.call, first) for site in sharing)
    if not meets_at_once or any(
        isinstance(binding, ast.Name) and running_scope(binding) is function
        for binding in visible_bindings(model, first)
    ):
        return {}
    return dict.fromkeys(sharing, set_before(first, name, device))


def _is_plain_tensor(site: PlacingSite) -> bool:
    return not (is_particular(site) or must_stay_as_asked(site) or moves_module(site.call))
