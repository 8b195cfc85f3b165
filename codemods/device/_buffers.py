"""Tensors that a module's constructor sends to CUDA, before anyone has said where it goes."""

import ast
from collections.abc import Iterator
from itertools import filterfalse

from torchmigrate.analysis import attributes, instances
from torchmigrate.analysis.classes import (
    class_of_self,
    family,
    is_torch_module,
    library_bases,
    self_attributes,
    stored_attributes,
)
from torchmigrate.analysis.conditions import exclude_each_other
from torchmigrate.analysis.devices.hardcoded import hard_coded
from torchmigrate.analysis.devices.meeting import first_device, journey_of
from torchmigrate.analysis.devices.models import (
    is_moved_later,
    moves_module,
    where_module,
)
from torchmigrate.analysis.devices.moves import is_move
from torchmigrate.analysis.devices.places import Where
from torchmigrate.analysis.devices.weights import weight_path
from torchmigrate.analysis.kinds import NONE, UNKNOWN, Instance, Scalar, Tensor, only, some
from torchmigrate.analysis.memo import memo
from torchmigrate.analysis.names import is_call_of, qualified_name, references_in
from torchmigrate.analysis.programs import programs_with
from torchmigrate.analysis.syntax import (
    argument,
    assigned_value,
    call_given,
    call_using,
    enclosing_def,
    is_in_constructor,
    is_inside,
    is_method_call,
    is_read,
    last_name,
    literal,
    method_called_on,
    method_calls,
    method_name,
    parent,
    position,
    project_of,
    receiver,
    source_of,
    statement_of,
    targets_of,
)
from torchmigrate.analysis.tensors.memory import is_altered
from torchmigrate.analysis.tensors.operations import other_operand
from torchmigrate.analysis.torch_names import PARAMETER, WRAPPERS
from torchmigrate.analysis.values import holds_module, is_tensor, value_of
from torchmigrate.analysis.walks import reachable
from torchmigrate.rewriting import Edit, replace_statement
from torchmigrate.sources.source import Source

from ._moving import moved_to

_ON_ALL_BUFFERS = ("half", "bfloat16", "double", "buffers", "named_buffers")
_NARROW_FLOATS = ("torch.half", "torch.float16", "torch.bfloat16")


def _whole(call: ast.expr) -> ast.expr:
    """With what scales the result or is called on it, and a `Variable` or `Parameter` around it."""
    if isinstance(above := parent(call), ast.BinOp):
        is_scaled = only(value_of(other_operand(above, call)), Scalar)
        return _whole(above) if is_scaled else call
    outer = call_using(call)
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
    if not target or not cls or is_call_of(whole, PARAMETER) or _is_made_a_leaf(whole):
        return None
    is_scripted = any(base.startswith("torch.jit.") for base in library_bases(cls))
    if is_scripted or target.attr.startswith("__") or not project_of(call).targets_at_least("1.6"):
        return None
    others = [
        each
        for each in attributes.stores_on(Instance(cls, False), target.attr)
        if each is not target and not exclude_each_other(each, target)
    ]
    is_alone = all(
        isinstance(store, ast.Attribute)
        and not is_in_constructor(store)
        and _is_plain_tensor(assigned_value(store))
        for store in others
    )
    is_alone = is_alone and not may_be_overwritten(call)
    return target if is_alone and is_tensor(whole) and not _buffers_matter(cls) else None


def may_be_overwritten(call: ast.Call) -> bool:
    """Whether code whose module cannot be traced may replace the stored tensor with a number."""
    target = _stored_in(call)
    if target is None:
        return False
    stores = attributes.stores_on_others(target.attr, target)
    values = [assigned_value(store) for store in stores if value_of(store.value) == UNKNOWN]
    named = attributes.set_by_name(project_of(target), target.attr)
    return not all(map(_is_plain_tensor, (*values, *(call.args[2] for call in named))))


@memo
def _buffers_matter(cls: ast.ClassDef) -> bool:
    """Whether a program casts such a module or goes through its buffers, which a new one joins."""
    programs = programs_with(source_of(cls))
    return any(_may_hold(method, cls) for source in programs for method in _on_all_buffers(source))


@memo
def _on_all_buffers(source: Source) -> list[ast.Attribute]:
    names = [name for name in _ON_ALL_BUFFERS if source.has_text(f".{name}(")]
    called = [call for name in names for call in method_calls(source, name)]
    dtypes = (node for name in _NARROW_FLOATS for node in references_in(source, name))
    called += [call for call in map(call_given, dtypes) if is_method_call(call, "to")]
    return [call.func for call in called if isinstance(call.func, ast.Attribute)]


def _may_hold(method: ast.Attribute, cls: ast.ClassDef) -> bool:
    """Whether the method's object may be such a module, or have one among its parts."""
    if owners := only(value_of(method.value) - NONE, Instance):
        classes = reachable([owner.node for owner in owners], _classes_of_parts)
        return any(cls in family(each) for each in classes)
    is_dropped = isinstance(parent(parent(method)), ast.Expr)
    return method.attr.endswith("buffers") or is_dropped or holds_module(method.value)


def _classes_of_parts(cls: ast.ClassDef) -> list[ast.ClassDef]:
    built = (node for made in attributes.stored_values(cls) for node in ast.walk(made))
    values = (value_of(node) for node in built if isinstance(node, ast.Call | ast.Name))
    return [part.node for value in values for part in some(value, Instance)]


def _is_made_a_leaf(value: ast.expr) -> bool:
    """Moving the module would put a copy, which is no leaf, in the buffer's place."""
    return any(
        method_name(node) == "requires_grad_"
        or literal(argument(node, None, "requires_grad")) is True
        for node in ast.walk(value)
        if isinstance(node, ast.Call) and not is_call_of(node, PARAMETER)
    )


def as_buffer(call: ast.Call) -> list[Edit]:
    """It stays out of `state_dict()`, so old checkpoints still load."""
    target = buffer_for(call)
    statement = parent(target) if target else None
    if not target or not isinstance(statement, ast.Assign):
        plain = _stored_in(call)
        stays_tensor = plain and not may_be_overwritten(call) and _is_plain_tensor(_whole(call))
        return [*_moves_at_use(plain)] if plain and stays_tensor else []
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


def _is_plain_tensor(value: ast.expr | None) -> bool:
    return not is_call_of(value, PARAMETER) and is_tensor(value)


def _moves_at_use(target: ast.Attribute) -> Iterator[Edit]:
    """A tensor that does not follow its module joins the inputs that it meets."""
    for read in filterfalse(is_in_constructor, attributes.reads_in_class(target)):
        met = first_device(journey_of(read).meetings, read)
        if not met or not met.tensor.isidentifier() or not is_tensor(read):
            continue
        is_handled = last_name(parent(read)) == "data" or is_move(method_called_on(read))
        if not is_handled and not is_altered(read):
            yield moved_to(read, met)


@memo
def follows_module(call: ast.Call) -> bool:
    """Whether the tensor needs no placing, since it is registered and its module gets moved."""
    whole, function = _whole(call), enclosing_def(call)
    target = _stored_in(call) if is_call_of(whole, PARAMETER) else buffer_for(call)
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
    return not class_of_self(read.value) and is_moved_later(read.value, read)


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
    targets = map(ast.unparse, targets_of(statement_of(placement)))
    return any(target.count(".") > 1 and ".weight" in target for target in targets)
