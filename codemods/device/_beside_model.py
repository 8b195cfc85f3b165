"""A function that is handed a model puts all its tensors with it, through one variable."""

import ast
import re

from torchmigrate.analysis.classes import is_torch_module
from torchmigrate.analysis.devices.meeting import journey_of
from torchmigrate.analysis.devices.models import moves_module
from torchmigrate.analysis.devices.moves import is_move
from torchmigrate.analysis.devices.scope import device_in_scope
from torchmigrate.analysis.kinds import Instance, some
from torchmigrate.analysis.library.layers import demands_module
from torchmigrate.analysis.memo import memo
from torchmigrate.analysis.readers import readers
from torchmigrate.analysis.scopes import running_scope, visible_bindings
from torchmigrate.analysis.syntax import Def, call_of, is_inside, method_called_on, parameters
from torchmigrate.analysis.values import value_of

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


@memo
def model_passed_in(function: ast.AST) -> str | None:
    """The one parameter of unknown class that is used as a module and run on a placed tensor."""
    sites = sites_of_scope(function)
    if not isinstance(function, Def) or not all(map(_is_plain_tensor, sites)):
        return None
    models = [each for each in parameters(function) if _is_unmoved_module(each)]
    if len(models) != 1:
        return None
    runs = filter(None, map(call_of, readers(models[0])))
    inputs = {given for call in runs for given in call.args[:1]}
    is_fed = any(trail.node in inputs for site in sites for trail in journey_of(site.call).visited)
    return models[0].arg if is_fed else None


def _is_unmoved_module(parameter: ast.arg) -> bool:
    """A function is called too, so only a module's own methods show one."""
    reads = readers(parameter)
    if not any(demands_module(read) and not call_of(read) for read in reads):
        return False
    if not all(is_torch_module(own.node) for own in some(value_of(reads[0]), Instance)):
        return False
    is_only_binding = len(visible_bindings(parameter.arg, reads[0])) == 1
    return is_only_binding and not any(is_move(method_called_on(read)) for read in reads)
