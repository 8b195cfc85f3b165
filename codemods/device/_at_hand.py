"""The device that the code around a hard-coded placement already has, if it has one."""

import ast
from collections.abc import Sequence

from torchmigrate.analysis import instances
from torchmigrate.analysis.classes import class_around, is_torch_module
from torchmigrate.analysis.devices.building import method_once_built
from torchmigrate.analysis.devices.gpus import gpu_numbers, gpu_of
from torchmigrate.analysis.devices.hardcoded import guarded_placements, placements
from torchmigrate.analysis.devices.history import may_be_fetched
from torchmigrate.analysis.devices.meeting import device_met_by, first_device, journey_of
from torchmigrate.analysis.devices.models import moves_module, runs_on_cpu_copy
from torchmigrate.analysis.devices.naming import devices_like
from torchmigrate.analysis.devices.neighbours import may_stay_on_cpu, neighbour_of
from torchmigrate.analysis.devices.placed import Trail, reaches
from torchmigrate.analysis.devices.places import WITH_MODEL, Where
from torchmigrate.analysis.devices.scope import device_in_scope
from torchmigrate.analysis.devices.switches import gpu_option_in_scope, switch_in_scope
from torchmigrate.analysis.devices.takers import final_uses, is_given_as_device
from torchmigrate.analysis.devices.weights import module_with_layers, own_weight
from torchmigrate.analysis.flow import consumers, producers
from torchmigrate.analysis.kinds import Items, Made, only, some
from torchmigrate.analysis.memo import memo
from torchmigrate.analysis.names import calls_in
from torchmigrate.analysis.programs import is_entry_point, programs_with, under_main_check
from torchmigrate.analysis.scopes import owning_scope, running_scope
from torchmigrate.analysis.syntax import (
    Def,
    call_given,
    enclosing_def,
    parent,
    receiver,
    source_of,
    statement_of,
    targets_of,
)
from torchmigrate.analysis.values import value_of
from torchmigrate.rewriting import Code
from torchmigrate.sources.source import Source

from ._default import default_device, weights_device_or
from ._indices import tensor_devices_for
from ._sites import PlacingSite, sites_of_scope
from ._variable import Choice

_PASSING_LAYERS = ("torch.nn.Conv", "torch.nn.BatchNorm", "torch.nn.LayerNorm")


@memo
def device_at_hand(site: PlacingSite) -> Choice | None:
    """A device that the code already has."""
    call, gpu = site.call, site.gpu
    if isinstance(gpu, ast.expr):
        if edits := tensor_devices_for(gpu):
            return Choice(gpu, edits)
        if {kind.name for kind in only(value_of(gpu), Made)} == {"torch.device"}:
            return Choice(gpu)
    if must_stay_as_asked(site):
        return None
    if moves_module(call):
        # A layer that is made on the spot runs beside the module's other layers.
        weight = own_weight(call) if _is_built_here(call) else None
        declared = None if is_particular(site) else _in_scope(call)
        device = weight.text if weight else declared or _device_of_inputs(call)
    else:
        device = _nearby(call) if is_particular(site) else _device_at(call)
        device = device or _device_of_filtered(call)
    return Choice(device) if device else None


def _follows_inputs(move: ast.Call) -> bool:
    """A loss, or a filter or norm that lasts for one call, decides nothing of a model's place."""
    made = only(value_of(receiver(move)), Made) if isinstance(move.func, ast.Attribute) else []
    return bool(made) and all(kind.name.endswith("Loss") or _is_passing(kind) for kind in made)


def _is_passing(layer: Made) -> bool:
    function = enclosing_def(layer.call) if layer.call else None
    if not layer.call or not function or not layer.name.startswith(_PASSING_LAYERS):
        return False
    uses = consumers(layer.call)
    return all(type(use) is not ast.Attribute and enclosing_def(use) is function for use in uses)


def _device_of_inputs(move: ast.Call) -> str | None:
    if not _follows_inputs(move) or decides_device(running_scope(move)):
        return None
    is_dropped = isinstance(parent(move), ast.Expr)
    layers = [made for made, _ in producers(receiver(move)) if made] if is_dropped else [move]
    return _device_given_to(layers, move)


def _device_of_filtered(kernel: ast.Call) -> str | None:
    """For `layer.weight = kernel`, where the layer lasts for one call."""
    weights = (it for target in targets_of(statement_of(kernel)) for it in ast.walk(target))
    owners = [it.value for it in weights if isinstance(it, ast.Attribute) and it.attr == "weight"]
    layers = [kind for owner in owners for kind in only(value_of(owner), Made) if _is_passing(kind)]
    return _device_given_to([layer.call for layer in layers if layer.call], kernel)


def _device_given_to(layers: Sequence[ast.AST], at: ast.AST) -> str | None:
    runs = (call for layer in layers for call in instances.calls_through(layer))
    inputs = [Trail(given) for call in runs for given in call.args[:1]]
    return next((device.text for device in devices_like(inputs, [], at)), None)


def is_particular(site: PlacingSite) -> bool:
    """Whether it asks for a GPU that a device in scope may not be: any but a lone number."""
    if len(gpu_numbers(source_of(site.call))) > 1:
        return True
    if not isinstance(site.gpu, int) or site.gpu == 0:
        return bool(site.gpu)
    return _uses_current_gpu(source_of(site.call))


@memo
def _uses_current_gpu(source: Source) -> bool:
    return None in map(gpu_of, placements(source))


def must_stay_as_asked(site: PlacingSite) -> bool:
    """In a `cuda()` method, in one that runs on a model's CPU copy, and in one part of a model
    that other files put on other GPUs.
    """
    function, source = enclosing_def(site.call), source_of(site.call)
    if function and function.name == "cuda":
        return True
    if (method := method_once_built(site.call)) and runs_on_cpu_copy(method):
        return True
    return isinstance(site.gpu, int) and len(_gpus_in_program(source)) > 1


@memo
def _gpus_in_program(source: Source) -> frozenset[int]:
    return frozenset().union(*map(gpu_numbers, programs_with(source)))


def _is_built_here(move: ast.Call) -> bool:
    if not isinstance(move.func, ast.Attribute):
        return False
    makers = [made for made, _ in producers(receiver(move))]
    function = enclosing_def(move)
    return all(type(made) is ast.Call and enclosing_def(made) is function for made in makers)


def _is_kept_local(call: ast.Call) -> bool:
    function = enclosing_def(call)
    stores = targets_of(parent(call))
    is_stored = any(not isinstance(target, ast.Name) for target in stores)
    return function is not None and function.name == "forward" and not is_stored


def _device_at(call: ast.Call) -> Code | str | None:
    """The device for the tensor that a call gives, if the code around the call has one."""
    name = device_in_scope(call)
    is_local = name is not None and "." not in name and isinstance(owning_scope(name, call), Def)
    if not is_local and _follows_weights(call) and (met := _nearby(call) or any_weight(call)):
        return met
    return _in_scope(call) or _nearby(call)


def any_weight(at: ast.AST) -> Code | None:
    """For a module whose layers have no name to write. A replica's device is the default one."""
    module = None if decides_device(running_scope(at)) else module_with_layers(at)
    return weights_device_or(module, default_device(at)) if module else None


def device_of_uses(device: ast.expr) -> str | None:
    """For a local variable: the one device of what the tensors that it places go on to meet."""
    takers = [call_given(use) for use in final_uses(device) if is_given_as_device(use)]
    placing = [call for call in takers if call and running_scope(call) is running_scope(device)]
    if decides_device(running_scope(device)) or len(placing) < len(takers):
        return None
    meetings = (meeting for call in placing for meeting in journey_of(call).meetings)
    met = first_device(meetings, device) or neighbour_of(device)
    return met.text if met else None


def device_for_tensors(call: ast.Call) -> Code | str | None:
    """What to pass to a function that makes tensors."""
    if _gives_no_device(call):
        weight = own_weight(call)
        return weight.text if weight else device_for_modules(call)
    return _device_at(call) or device_for_modules(call)


def _gives_no_device(call: ast.Call) -> bool:
    """Unless the result is on the callee's device, what it meets says nothing of that device."""
    result = Trail(call, (None,) if some(value_of(call), Items) else ())
    if may_be_fetched(result):
        return not reaches(result, Where.PLACED)
    return not _follows_weights(call) and not reaches(result, WITH_MODEL)


def device_for_modules(call: ast.Call) -> Code | str | None:
    """What to pass to a function that places a model: no weight says yet where that is."""
    if device := _in_scope(call):
        return device
    # An option such as `--gpu 1` reaches a callee by itself only through `set_device`.
    gpu = gpu_option_in_scope(call)
    is_current = calls_in(source_of(call), "torch.cuda.set_device")
    return default_device(call, gpu) if gpu and not is_current else None


def _follows_weights(node: ast.AST) -> bool:
    """Replicas and `model.to(...)` move tensors and weights, but not a stored device."""
    cls = class_around(node)
    return cls is not None and is_torch_module(cls)


def _in_scope(at: ast.AST) -> Code | str | None:
    return device_in_scope(at) or switched_device(at)


def switched_device(at: ast.AST) -> Code | None:
    """The program's own switch, as an expression that gives a device."""
    switch = switch_in_scope(at)
    if switch is None:
        return None
    is_plain = switch.checks_hardware and not switch.gpu
    on = Code('"cuda"') if is_plain else default_device(at, switch.gpu)
    template = '{on} if {test} else "cpu"' if switch.outcome else '"cpu" if {test} else {on}'
    return Code(template, on=on, test=Code("{test}", test=switch.test))


def _nearby(call: ast.Call) -> str | None:
    """Where the code itself decides the model's device, asking a tensor would go in a circle."""
    source = source_of(call)
    is_decided = decides_device(running_scope(call)) or (
        _builds_model_on_import(source) and not _follows_weights(call)
    )
    if is_decided and not guarded_placements(source):
        return None
    met = device_met_by(call) or neighbour_of(call)
    if met and may_stay_on_cpu(met.tensor, call):
        met = own_weight(call)
    return met.text if met else None


@memo
def decides_device(scope: ast.AST) -> bool:
    if isinstance(scope, ast.Module) or (isinstance(scope, Def) and is_entry_point(scope)):
        return True
    sites = sites_of_scope(scope)
    moves = (site.call for site in sites if moves_module(site.call))
    leading = (move for move in moves if not _is_kept_local(move) and not _follows_inputs(move))
    return any(not (_is_built_here(move) and own_weight(move)) for move in leading)


@memo
def _builds_model_on_import(source: Source) -> bool:
    sites = sites_of_scope(source.tree)
    return any(moves_module(site.call) and not under_main_check(site.call) for site in sites)
