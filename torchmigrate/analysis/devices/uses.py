"""What one use of a tensor means for its device, and where else the tensor goes from there."""

import ast

from torchmigrate.analysis import calls, flow, instances
from torchmigrate.analysis.classes import class_of_self, self_attributes
from torchmigrate.analysis.devices.layers import layer_names
from torchmigrate.analysis.devices.models import moves_of
from torchmigrate.analysis.devices.moves import is_move
from torchmigrate.analysis.devices.operands import is_part_of_module, is_taken_from_module
from torchmigrate.analysis.devices.placed import Trail
from torchmigrate.analysis.devices.sharing import Shared, shared_by
from torchmigrate.analysis.devices.weights import RECURRENT_LAYERS
from torchmigrate.analysis.kinds import Array, Items, Tensor, only, some
from torchmigrate.analysis.parts import Part, Path
from torchmigrate.analysis.syntax import (
    argument,
    call_given,
    comma_separated,
    is_read,
    last_name,
    literal,
    method_called_on,
    method_name,
    parent,
    same_code,
    statement_of,
    targets_of,
    user_of,
)
from torchmigrate.analysis.torch_names import PARAMETER, VARIABLE
from torchmigrate.analysis.values import library_name, tensor_ranks, value_of

_ANY_DEVICE = ("print", "len", "isinstance", "type", "int", "float", "bool", "all", "any", "str",
               "format", "list", "tuple", "zip", "enumerate", "reversed")  # fmt: skip
_WALKS = ("builtins.zip", "builtins.enumerate", "builtins.reversed")


def has_operand(user: ast.AST, trail: Trail) -> bool:
    found = shared_by(user)
    return found is not None and any(
        node is trail.node and bool(path) == bool(trail.path) for node, path in found.operands
    )


def operation_on(trail: Trail) -> ast.AST:
    """What uses the tensor, also as one of the list that `cat` is given."""
    above = parent(trail.node)
    is_listed = isinstance(above, ast.Tuple | ast.List | ast.Starred)
    joining = call_given(above) if is_listed else None
    return joining if joining and has_operand(joining, trail) else user_of(trail.node)


def is_beside(operand: ast.AST | None, tensor: ast.AST) -> bool:
    """Whether it is the tensor itself, or `y.to(tensor.device)`."""
    device = argument(operand, 0) if is_move(operand) else None
    follows = isinstance(device, ast.Attribute) and same_code(device.value, tensor)
    return operand is tensor or follows


def is_placed_by(user: ast.AST, node: ast.AST) -> bool:
    if not isinstance(user, ast.Call):
        return False
    if method_called_on(node):
        return is_move(user)
    if method_name(user) in ("register_buffer", "register_parameter"):
        return True
    holder = statement_of(user)
    is_local = isinstance(holder, ast.Assign) and type(holder.targets[0]) is ast.Name
    is_used_at_once = is_local and getattr(parent(holder), "name", "") == "forward"
    if library_name(user.func) != PARAMETER or is_used_at_once:
        return False
    # An `init_hidden` may return a parameter that no module ever holds.
    is_stored = any(isinstance(use.node, ast.Attribute) for use in flow.trace_forward(user))
    return is_stored or not isinstance(holder, ast.Return)


def takes_as_state(call: ast.Call, node: ast.AST) -> bool:
    """Whether the node is the state given to a recurrent layer."""
    given = [*call.args[1:2], *(each.value for each in call.keywords if each.arg == "hx")]
    if node not in given or not argument(call, 0, "input"):
        return False
    if made := layer_names(call):
        return not RECURRENT_LAYERS.keys().isdisjoint(made)
    if calls.sites(call):
        return False
    if any(map(_is_built_by_name, (made for made, _ in flow.producers(call.func)))):
        return True
    # Another layer chosen at run time shows by giving back a pair.
    is_named = getattr(parent(node), "arg", None) == "hx"
    is_indexed = literal(getattr(parent(call), "slice", None)) in (0, 1)
    targets = targets_of(parent(call))
    is_pair = any(isinstance(each, ast.Tuple) and len(each.elts) == 2 for each in targets)
    has_shape = is_named or ((is_pair or is_indexed) and len(call.args) == 2)
    return has_shape and is_taken_from_module(call.func) and not shared_by(call)


def _is_built_by_name(layer: ast.AST | None) -> bool:
    """`getattr(nn, kind)(inputs, hidden)`."""
    if not isinstance(layer, ast.Call) or not (layer.args or layer.keywords):
        return False
    lookups = [made for made, _ in flow.producers(layer.func) if isinstance(made, ast.Call)]
    return any(
        [library_name(each) for each in (lookup.func, *lookup.args[:1])]
        == ["builtins.getattr", "torch.nn"]
        for lookup in lookups
    )


def is_index_tensor(index: ast.expr) -> bool:
    """An element of a tensor selects like an int, from any device."""
    ranks = tensor_ranks(index)
    if not ranks or 0 in ranks:
        return False
    return not may_be_element(index)


def may_be_element(tensor: ast.AST) -> bool:
    """Whether it is taken out of another, with nothing to show that it has a dimension left."""
    return not any(tensor_ranks(tensor)) and any(map(_is_element, flow.producers(tensor)))


def _is_element(made: Part) -> bool:
    """Not so the indices that `sort` and `topk` give beside their values."""
    name = last_name(made.node.func) if isinstance(made.node, ast.Call) else None
    return bool(made.path) and not (made.path == (1,) and name in ("sort", "topk"))


def takes_any_device(call: ast.Call, node: ast.AST) -> bool:
    if method_called_on(node):
        return method_name(call) != "numpy"
    name = library_name(call.func) or ""
    if name.startswith("torch.") or shared_by(call):
        return not name.startswith(("torch.nn.", "torch.utils.", "torch.save"))
    return name.removeprefix("builtins.") in _ANY_DEVICE or method_name(call) == "append"


def is_numpys(call: ast.Call) -> bool:
    return method_name(call) == "numpy" or (library_name(call.func) or "").startswith("numpy.")


def unpacked(node: ast.AST) -> Path:
    """The rows of a tensor and the results of `chunk` are where it is."""
    above = parent(node)
    is_split = isinstance(above, ast.Assign) and isinstance(above.targets[0], ast.Tuple)
    is_walked = isinstance(above, ast.Call) and library_name(above.func) in _WALKS
    return (None,) if is_split or is_walked or getattr(above, "iter", None) is node else ()


def updates_of(store: ast.AST) -> list[ast.Attribute]:
    """Each `self.name += ...` in the class of a store to `self.name`."""
    if not isinstance(store, ast.Attribute) or not (cls := class_of_self(store.value)):
        return []
    mentions = self_attributes(cls)[store.attr]
    return [node for node in mentions if not is_read(node) and type(parent(node)) is ast.AugAssign]


def joins_later(user: ast.AST) -> list[tuple[ast.AST, Shared]]:
    """What a tensor meets by being assigned to part of another, or by weighting a loss."""
    targets = targets_of(user)
    if len(targets) == 1 and isinstance(target := targets[0], ast.Subscript):
        if not some(value_of(target.value), Tensor):
            return []
        # Slices take their values from any device.
        is_picked = index_tensors(target) or is_picked_by_list(target)
        return [(user, Shared([Part(target.value)] if is_picked else []))]
    name = library_name(user.func) or "" if isinstance(user, ast.Call) else ""
    if not (name.startswith("torch.nn.") and name.endswith("Loss")):
        return []
    holder = parent(user)
    is_stored = any(map(is_part_of_module, targets_of(holder)))
    if is_stored or moves_of(user):
        return []
    return [(call, Shared([*map(Part, call.args)])) for call in instances.calls_through(user)]


def index_tensors(subscript: ast.Subscript) -> list[Part]:
    return [Part(part) for part in comma_separated(subscript.slice) if is_index_tensor(part)]


def is_picked_by_list(subscript: ast.Subscript) -> bool:
    """Such an index has no device, but what is stored under it must be on the tensor's."""
    return any(
        {kind.type for kind in only(value_of(index), Items)} == {"list"}
        or any(kind.rank for kind in only(value_of(index), Array))
        for index in comma_separated(subscript.slice)
    )


def wraps_each(call: ast.Call) -> bool:
    """`map(Variable, tensors)`."""
    return library_name(call.func) == "builtins.map" and library_name(call.args[0]) == VARIABLE
