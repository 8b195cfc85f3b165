"""Tensors that a module's constructor sends to CUDA, before anyone has said where it goes."""

import ast
from collections.abc import Iterator

from torchmigrate.analysis import attributes, instances
from torchmigrate.analysis.classes import (
    class_of_self,
    is_torch_module,
    library_bases,
    self_attributes,
    stored_attributes,
)
from torchmigrate.analysis.devices.checks import conditions_of
from torchmigrate.analysis.devices.hardcoded import hard_coded
from torchmigrate.analysis.devices.meeting import device_at, journey_of
from torchmigrate.analysis.devices.models import moves_module, moves_of
from torchmigrate.analysis.devices.moves import is_move
from torchmigrate.analysis.devices.placed import Where, where_module
from torchmigrate.analysis.devices.weights import weight_path
from torchmigrate.analysis.kinds import Instance, Scalar, Tensor, only
from torchmigrate.analysis.memo import memo
from torchmigrate.analysis.names import qualified_name
from torchmigrate.analysis.scopes import running_scope
from torchmigrate.analysis.syntax import (
    argument,
    call_given,
    enclosing_def,
    is_in_constructor,
    is_inside,
    is_read,
    last_name,
    literal,
    method_called_on,
    method_name,
    parent,
    position,
    project_of,
    receiver,
    source_of,
    statement_of,
)
from torchmigrate.analysis.torch_names import PARAMETER, WRAPPERS
from torchmigrate.analysis.values import is_tensor, value_of
from torchmigrate.rewriting import Edit, replace, replace_statement


def is_parameter(node: ast.AST) -> bool:
    return isinstance(node, ast.Call) and qualified_name(node.func) == PARAMETER


def _whole(call: ast.expr) -> ast.expr:
    """With what scales the result or is called on it, and a `Variable` or `Parameter` around it."""
    if isinstance(above := parent(call), ast.BinOp):
        is_scaled = only(value_of(above.right if above.left is call else above.left), Scalar)
        return _whole(above) if is_scaled else call
    outer = method_called_on(call) or call_given(call)
    if outer is None:
        return call
    is_alone = not any(only(value_of(each), Tensor) for each in outer.args if each is not call)
    continues = method_called_on(call) or qualified_name(outer.func) in WRAPPERS
    return _whole(outer) if continues and is_alone else call


def _stored_in(call: ast.Call) -> ast.Attribute | None:
    """`self.name` in a module's `self.name = <call>`, once `Module.__init__` has run."""
    statement, function = parent(_whole(call)), enclosing_def(call)
    if not isinstance(statement, ast.Assign) or not function or function.name != "__init__":
        return None
    target, *others = statement.targets
    if others or not isinstance(target, ast.Attribute):
        return None
    cls = class_of_self(target.value)
    initialisers = source_of(call).index.attributes.get("__init__", ())
    is_ready = any(is_inside(n, function) and position(n) < position(call) for n in initialisers)
    return target if cls and is_torch_module(cls) and is_ready else None


@memo
def buffer_for(call: ast.Call) -> ast.Attribute | None:
    """The attribute that holds the call's tensor, if it can become a buffer."""
    target, whole = _stored_in(call), _whole(call)
    cls = class_of_self(target.value) if target else None
    if not target or not cls or is_parameter(whole) or _is_made_a_leaf(whole):
        return None
    is_scripted = any(base.startswith("torch.jit.") for base in library_bases(cls))
    if is_scripted or target.attr.startswith("__") or not project_of(call).targets_at_least("1.6"):
        return None
    others = [
        each
        for each in attributes.stores_on(Instance(cls, False), target.attr)
        if not _is_alternative(each, target)
    ]
    is_alone = all(
        isinstance(store, ast.Attribute)
        and not is_in_constructor(store)
        and _is_given_tensor(store)
        for store in others
    )
    return target if is_alone and is_tensor(whole) else None


def _is_alternative(store: ast.AST, target: ast.Attribute) -> bool:
    """Whether it is the target, or stands in a branch of the constructor that excludes it."""
    taken = set(conditions_of(target))
    return store is target or any((test, not way) in taken for test, way in conditions_of(store))


def _is_made_a_leaf(value: ast.expr) -> bool:
    """Moving the module would put a copy, which is no leaf, in the buffer's place."""
    return any(
        method_name(node) == "requires_grad_"
        or literal(argument(node, None, "requires_grad")) is True
        for node in ast.walk(value)
        if isinstance(node, ast.Call) and not is_parameter(node)
    )


def _is_given_tensor(store: ast.Attribute) -> bool:
    value = getattr(parent(store), "value", None)
    return is_tensor(value) and not (value and is_parameter(value))


def as_buffer(call: ast.Call) -> list[Edit]:
    """It stays out of `state_dict()`, so old checkpoints still load."""
    target = buffer_for(call)
    statement = parent(target) if target else None
    if not target or not isinstance(statement, ast.Assign):
        plain = _stored_in(call)
        return [*_moves_at_use(plain)] if plain and _is_plain_tensor(_whole(call)) else []
    cls = class_of_self(target.value)
    # Nobody moves a module without layers, such as a loss.
    moves = [] if cls and _layers_of(cls) else _moves_at_use(target)
    template = '{owner}.register_buffer("{name}", {value}, persistent=False)'
    return [
        *moves,
        replace_statement(
            statement, template, owner=target.value, name=target.attr, value=statement.value
        ),
    ]


def _is_plain_tensor(value: ast.expr) -> bool:
    return not is_parameter(value) and is_tensor(value)


def _moves_at_use(target: ast.Attribute) -> Iterator[Edit]:
    """A tensor that does not follow its module joins the inputs that it meets."""
    for read in attributes.reads_in_class(target):
        meetings = () if is_in_constructor(read) else journey_of(read).meetings
        met = next(filter(None, (device_at(meeting, read) for meeting in meetings)), None)
        is_input = met is not None and met.tensor.isidentifier()
        if (
            met
            and is_input
            and is_tensor(read)
            and not _is_written(read)
            and not is_move(method_called_on(read) or read)
        ):
            yield replace(read, "{tensor}.to({device})", tensor=read, device=met.text)


def _is_written(read: ast.Attribute) -> bool:
    above = parent(read)
    is_part = isinstance(above, ast.Subscript | ast.Attribute)
    return is_part and (not is_read(above) or (last_name(above) or "").endswith(("_", "data")))


@memo
def follows_module(call: ast.Call) -> bool:
    """Whether the tensor needs no placing, since it is registered and its module gets moved."""
    whole, function = _whole(call), enclosing_def(call)
    target = _stored_in(call) if is_parameter(whole) else buffer_for(call)
    registration = call_given(whole)
    if target:
        owner, name = target.value, target.attr
    elif (
        registration and method_name(registration) == "register_buffer" and is_in_constructor(call)
    ):
        owner, name = receiver(registration), str(literal(argument(registration, 0, "name")))
    else:
        return False
    cls = class_of_self(owner)
    if cls is None or function is None or not _is_moved_as_a_whole(cls):
        return False
    if target and any(map(_precedes_move, attributes.reads_of(target))):
        return False
    return all(
        not is_read(use) or not is_inside(use, function)
        for use in self_attributes(cls).get(name, ())
    )


def _precedes_move(read: ast.Attribute) -> bool:
    """Whether code that holds the module reads the tensor, and only then moves the module."""
    moves = () if class_of_self(read.value) else moves_of(read.value)
    here = [move for move in moves if running_scope(move) is running_scope(read)]
    return any(position(move) > position(read) for move in here)


@memo
def _layers_of(cls: ast.ClassDef) -> list[ast.expr]:
    stores = [parent(node) for node in stored_attributes(cls) if is_in_constructor(node)]
    values = [store.value for store in stores if isinstance(store, ast.Assign)]
    return [value for value in values if weight_path(value)]


@memo
def _is_moved_as_a_whole(cls: ast.ClassDef) -> bool:
    """It has layers that its constructor leaves on the CPU, and places none."""
    layers = _layers_of(cls)
    placed = [
        node
        for node in hard_coded(source_of(cls))
        if is_in_constructor(node) and is_inside(node, cls)
    ]
    if not layers or any(map(_places_layer, placed)):
        return False
    return all(where_module(made) != Where.CPU for made in instances.constructions(cls) if made)


def _places_layer(placement: ast.expr) -> bool:
    """By moving it, or by giving it a weight."""
    if isinstance(placement, ast.Call) and moves_module(placement):
        return True
    targets = map(ast.unparse, getattr(statement_of(placement), "targets", ()))
    return any(target.count(".") > 1 and ".weight" in target for target in targets)
