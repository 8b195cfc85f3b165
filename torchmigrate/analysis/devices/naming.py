"""How to write, at one place in the code, the device of a tensor that is used at another."""

import ast
from collections.abc import Iterator, Sequence

from torchmigrate.analysis import flow
from torchmigrate.analysis.classes import class_of, class_of_self, project_lineage
from torchmigrate.analysis.devices.building import is_always_set, method_around, runs_in_init
from torchmigrate.analysis.devices.history import (
    is_moved_on_some_paths,
    may_be_stray,
    may_become_number,
)
from torchmigrate.analysis.devices.models import is_moved_later, moves_of, runs_before_move
from torchmigrate.analysis.devices.moves import is_move
from torchmigrate.analysis.devices.operands import is_part_of_module
from torchmigrate.analysis.devices.placed import Trail, reaches, step_back, where
from torchmigrate.analysis.devices.places import Where
from torchmigrate.analysis.devices.repeating import holds_the_same_at, is_read_with
from torchmigrate.analysis.devices.sharing import shared_by
from torchmigrate.analysis.devices.takers import is_known_device
from torchmigrate.analysis.devices.weights import (
    RECURRENT_LAYERS,
    DeviceOf,
    has_parameters,
    is_split,
    own_weight,
    weight_at,
    weight_path,
)
from torchmigrate.analysis.kinds import NONE, UNKNOWN, Instance, Made, Scalar, Tensor, only, some
from torchmigrate.analysis.library.functional import PACKED
from torchmigrate.analysis.memo import recursive
from torchmigrate.analysis.scopes import visible_bindings
from torchmigrate.analysis.syntax import (
    argument,
    is_inside,
    is_read,
    is_repeatable,
    method_name,
    statement_of,
)
from torchmigrate.analysis.values import (
    holds_module,
    is_tensor,
    library_name,
    tensor_ranks,
    value_of,
)

_MAX_KIN = 60
_SURE = Where.PLACED | Where.WEIGHTS | Where.INPUT | Where.ARGUMENT


def devices_like(
    tensors: Sequence[Trail], layers: Sequence[ast.expr], at: ast.AST
) -> Iterator[DeviceOf]:
    """Ways to write at a node the device that all these share: tensors first, then weights."""
    later = [device_of_layer(layer, at) for layer in layers]
    pending, seen = list(tensors), set(tensors)
    for trail in pending:
        node = trail.node
        if isinstance(node, ast.Name) and _stands_for_device(trail, at):
            yield DeviceOf(node.id)
        earlier = [found for found in step_back(trail) if isinstance(found, Trail)]
        if (found := shared_by(node)) and found.layer:
            later.append(device_of_layer(found.layer, at))
            earlier = [Trail(first, path, trail.calls) for first, path in found.operands if first]
        elif isinstance(node, ast.Attribute) and weight_path(node) == "":
            later.append(device_of_layer(node, at))
        elif isinstance(node, ast.Call) and not method_around(at):
            later.append(_device_given(node, at) or _device_of_model(node, at))
        if len(earlier) > 1 and not found and is_moved_on_some_paths(trail):
            earlier = [each for each in earlier if reaches(each, Where.PLACED)]
        if len(seen) < _MAX_KIN:
            pending += [found for found in earlier if found not in seen]
            seen.update(earlier)
    yield from filter(None, later)


def _stands_for_device(read: Trail, at: ast.AST) -> bool:
    name = read.node
    assert isinstance(name, ast.Name)
    if not is_read(name) or not holds_the_same_at(name, at):
        return False
    value = value_of(name)
    # The statement that computes with the variable shows that it is a tensor by then.
    if not only(value - UNKNOWN if is_read_with(name, at) else value, Tensor):
        return False
    if (value >= NONE and not is_read_with(name, at)) or _may_be_packed(name):
        return False
    is_number = tensor_ranks(name) == {0}  # It mixes with any device, so it may be on the CPU.
    sure = Where.PLACED | Where.WEIGHTS if is_number else _SURE
    return reaches(read, sure) and not may_be_stray(read) and not may_become_number(read)


@recursive(empty=False, too_deep=True)
def _may_be_packed(node: ast.AST) -> bool:
    """A packed sequence has no `device`. A recurrent layer gives one if it takes one."""
    for maker, path in flow.producers(node):
        if not isinstance(maker, ast.Call) or not maker.args:
            continue
        if not path and value_of(maker) >= PACKED:
            return True
        is_recurrent = any(
            made.name in RECURRENT_LAYERS for made in some(value_of(maker.func), Made)
        )
        if is_recurrent and path == (0,) and _may_be_packed(maker.args[0]):
            return True
    return False


def _device_of_model(call: ast.Call, at: ast.AST) -> DeviceOf | None:
    is_placed = holds_module(call.func) and Where.CPU not in where(call)
    return device_of_layer(call.func, at) if is_placed else None


def _device_given(call: ast.Call, at: ast.AST) -> DeviceOf | None:
    """`device` in `x.to(device)`."""
    is_to = method_name(call) == "to" and is_move(call)
    device = argument(call, 0 if is_to else None, "device")
    if device in call.args and not is_known_device(device) and not some(value_of(device), Scalar):
        return None
    is_torch = is_to or (library_name(call.func) or "").startswith("torch.")
    if device and is_torch and not is_tensor(device) and _reads_the_same_at(device, at):
        return DeviceOf(ast.unparse(device), is_device=True)
    return None


def device_of_layer(layer: ast.expr, at: ast.AST) -> DeviceOf | None:
    """The device of a layer, a model or a parameter, if it is in reach and has moved by then."""
    method = method_around(at)
    if not is_repeatable(layer) or (method and (runs_in_init(method) or runs_before_move(method))):
        return None
    if not _reads_the_same_at(layer, at) or is_moved_later(layer, at):
        return None
    path = weight_path(layer)
    if not method and has_parameters(layer) and (not path or some(value_of(layer), Instance)):
        return DeviceOf(f"next({ast.unparse(layer)}.parameters())")
    if path is not None:
        # Users swap a backbone for another, so a name that reaches less deeply lasts longer.
        own = own_weight(at) if is_part_of_module(layer) else None
        named = filter(None, [weight_at(ast.unparse(layer), path, at), own])
        return min(named, key=lambda weight: max(weight.tensor.count("."), 2), default=None)
    is_part = isinstance(layer, ast.Attribute) and not method and _goes_with_owner(layer)
    return device_of_layer(vars(layer)["value"], at) if is_part else None


def _goes_with_owner(member: ast.Attribute) -> bool:
    """Whether `model.encode` or `model.encoder` computes where the rest of the model is."""
    owners = some(value_of(member.value), Instance)
    is_whole = bool(owners) and not any(is_split(owner.node) for owner in owners)
    return is_whole and not (holds_module(member) and moves_of(member))


def _reads_the_same_at(node: ast.AST, at: ast.AST) -> bool:
    if isinstance(node, ast.Subscript):
        index = node.slice
        is_fixed = isinstance(index, ast.Constant) or _reads_the_same_at(index, at)
        return is_fixed and _reads_the_same_at(node.value, at)
    if not isinstance(node, ast.Attribute):
        return isinstance(node, ast.Name) and holds_the_same_at(node, at)
    cls = class_of_self(node.value)
    if cls is None or statement_of(node) is statement_of(at):
        return _reads_the_same_at(node.value, at)
    method = method_around(at)
    here = class_of(method) if method else cls if is_inside(at, cls) else None
    has_self = bool(visible_bindings(ast.unparse(node.value), at))
    return bool(
        has_self and here and cls in project_lineage(here) and is_always_set(here, node.attr)
    )
