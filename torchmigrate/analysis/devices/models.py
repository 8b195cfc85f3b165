"""Which expressions are one model, which calls move it, and so where its weights are."""

import ast
from collections.abc import Iterator, Sequence

from torchmigrate.analysis import calls, flow, instances
from torchmigrate.analysis.attributes import stored_values
from torchmigrate.analysis.classes import class_of, class_of_self, self_attributes
from torchmigrate.analysis.devices.moves import is_move
from torchmigrate.analysis.devices.operands import is_part_of_module
from torchmigrate.analysis.devices.places import NOWHERE, Where
from torchmigrate.analysis.kinds import Instance, Tensor, only, some
from torchmigrate.analysis.library.layers import demands_module, is_module
from torchmigrate.analysis.memo import derived, memo, recursive
from torchmigrate.analysis.parts import Part
from torchmigrate.analysis.scopes import running_scope
from torchmigrate.analysis.syntax import (
    Def,
    call_given,
    calls_under,
    enclosing_def,
    last_name,
    method_called_on,
    method_name,
    parent,
    position,
    receiver,
)
from torchmigrate.analysis.values import holds_module, library_name, value_of
from torchmigrate.analysis.walks import reachable


@memo
def places_itself(cls: ast.ClassDef) -> bool:
    """Whether the class moves something that it stores, or itself."""
    return any(map(is_move, stored_values(cls))) or moves_itself(cls)


def moves_itself(cls: ast.ClassDef) -> bool:
    return not {"cuda", "to"}.isdisjoint(self_attributes(cls))


def model_called(call: ast.Call) -> ast.expr | None:
    """`model` in `model(x)` and in `model.method(x)`."""
    holders = [call.func, *([call.func.value] if isinstance(call.func, ast.Attribute) else [])]
    return next(filter(holds_module, holders), None)


@recursive(empty=(), too_deep=(None,))
def uses_of_module(module: ast.AST) -> Sequence[ast.AST | None]:
    """Every expression for the same module. None stands for code that cannot be seen."""
    uses = [
        use
        for maker, path in flow.producers(module)
        for use in (instances.object_uses(_unmoved(maker)) if maker and not path else [None])
    ]
    # A function that builds a model gives each of its callers another one.
    own = [node for node in _handed_down(module) if isinstance(node, ast.Call)]
    builders = {function for call in own for function in calls.functions_returning(call)}
    others = [site.call for each in builders for site in calls.callers(each).sites]
    foreign = {use for call in others if call not in own for use in instances.object_uses(call)}
    foreign -= {None, module}
    return tuple(use for use in uses if use not in foreign)


def _handed_down(node: ast.AST) -> Iterator[ast.AST]:
    def earlier(each: ast.AST) -> list[ast.AST]:
        return [part.node for part in flow.origins(each) or () if part.node]

    return reachable([node], earlier, flow.MAX_TRACE)


def _unmoved(maker: ast.AST) -> ast.AST:
    return _unmoved(receiver(maker)) if is_move(maker) else maker


@recursive(empty=(), too_deep=())
def moves_of(module: ast.AST) -> Sequence[ast.Call]:
    """The `.cuda()` and `.to(device)` calls on a module."""
    return _moves_among(tuple(uses_of_module(module)))


@derived
def _moves_among(uses: tuple[ast.AST | None, ...]) -> Sequence[ast.Call]:
    called = (method_called_on(use) for use in uses if use)
    return tuple(call for call in called if call and is_move(call))


def is_moved_later(module: ast.AST, at: ast.AST) -> bool:
    """Whether the code that holds the module moves it at or after a node."""
    return any(_comes_after(move, at) for move in moves_of(module))


def is_not_yet_moved(module: ast.AST, at: ast.AST) -> bool:
    """The same, where no move can have come earlier."""
    moves = moves_of(module)
    if not moves or not all(_comes_after(move, at) for move in moves):
        return False
    return not any(places_itself(own.node) for own in some(value_of(module), Instance))


def _comes_after(move: ast.Call, at: ast.AST) -> bool:
    """Also where a function that is called later makes the move."""
    scope, mover = running_scope(at), enclosing_def(move)
    sites = calls.callers(mover).sites if mover and mover is not scope else ()
    steps = [
        each for each in (move, *(site.call for site in sites)) if running_scope(each) is scope
    ]
    return bool(steps) and all(position(step) >= position(at) for step in steps)


@recursive(empty=False, too_deep=False)
def runs_before_move(method: Def) -> bool:
    """As `init_hidden` does where a script asks for a state first, and then moves the model."""
    sites = calls.callers(method).sites if method.name != "forward" else ()
    return any(_is_called_before_move(site.call) for site in sites)


def _is_called_before_move(call: ast.Call) -> bool:
    model, caller = model_called(call), enclosing_def(call)
    if model and class_of_self(model):
        return caller is not None and runs_before_move(caller)
    while isinstance(model, ast.Attribute) and not moves_of(model) and holds_module(model.value):
        model = model.value  # A part moves with its owner.
    return model is not None and is_not_yet_moved(model, call)


@memo
def runs_on_cpu_copy(method: Def) -> bool:
    """Whether it is called on a model that was fetched, or that was left on the CPU by design.

    That shows by another model that moves, or by a weight that the method uploads.
    """
    cls = class_of(method)
    sites = calls.callers(method).sites if method.name != "forward" else ()
    models = [model for site in sites if (model := model_called(site.call))]
    outside = [model for model in models if not is_part_of_module(model)]
    if not cls or not outside:
        return False
    if "cpu" in _last_placings(cls) or any(map(_was_fetched, outside)):
        return True
    if all(where_module(model) != Where.CPU for model in outside):
        return False
    uploaded = (receiver(call) for call in calls_under(method) if method_name(call) == "cuda")
    others = filter(None, instances.constructions(cls))
    return any(map(is_own_weight, uploaded)) or any(map(moves_of, others))


def is_own_weight(node: ast.AST) -> bool:
    return last_name(node) in ("weight", "bias") and is_part_of_module(node)


def _last_placings(cls: ast.ClassDef) -> set[str]:
    """The last of `self.cpu()`, `self.cuda()` and `self.to(...)` in each of its methods."""
    uses = (use for name in ("cpu", "cuda", "to") for use in self_attributes(cls).get(name, ()))
    return {*{enclosing_def(use): use.attr for use in sorted(uses, key=position)}.values()}


def _was_fetched(model: ast.expr) -> bool:
    """Whether the last that its scope did to place it was `.cpu()`."""
    made = [maker for maker, _ in flow.origins(model) or ()]
    called = (method_called_on(use) for use in uses_of_module(model) if use)
    earlier = [
        call
        for call in (*made, *called)
        if call
        and (method_name(call) == "cpu" or is_move(call))
        and running_scope(call) is running_scope(model)
        and position(call) < position(model)
    ]
    return method_name(max(earlier, key=position, default=None)) == "cpu"


@recursive(empty=False, too_deep=True)
def is_parallel(module: ast.AST) -> bool:
    """Whether it may be wrapped in `DataParallel`, which moves its inputs itself."""
    uses = [use for use in uses_of_module(module) if use]
    given = [*uses, *filter(None, map(call_given, uses))]
    names = (library_name(call.func) for call in given if isinstance(call, ast.Call))
    return any(name and name.endswith("DataParallel") for name in names)


@memo
def moves_module(call: ast.Call) -> bool:
    """Whether a call such as `x.cuda()` places a module, and not a tensor."""
    if last_name(call.func) == "load":
        return True
    if method_name(call) not in ("cuda", "cpu", "to", "type"):
        return False
    owner = value_of(receiver(call))
    if only(owner, Tensor):
        return False
    # On a tensor, a call whose result is dropped would do nothing.
    if any(map(is_module, owner)) or isinstance(parent(call), ast.Expr):
        return True
    return any(map(demands_module, flow.consumers(call)))


@recursive(empty=NOWHERE, too_deep=Where.UNKNOWN)
def where_module(module: ast.AST) -> Where:
    """Where a layer's or a model's weights can be."""
    if is_part_of_module(module):
        return Where.WEIGHTS
    if isinstance(module, ast.Attribute | ast.Subscript) and holds_module(module.value):
        return where_module(module.value)
    if moves_of(module) or any(places_itself(own.node) for own in some(value_of(module), Instance)):
        return Where.WEIGHTS
    uses = uses_of_module(module)
    if any(use and is_part_of_module(use) for use in uses) or _is_held(module):
        return Where.WEIGHTS
    return Where.ARGUMENT if None in uses else Where.CPU


def _is_held(module: ast.AST) -> bool:
    """Whether it is taken from a module's container, or from one that cannot be followed."""
    parts = flow.trace_back(Part(module))
    if any(isinstance(node, ast.DictComp) for node, _ in parts):
        return True  # Layers that are made by name get registered by name, out of sight.
    return any(
        node and path and (is_part_of_module(node) or flow.step_back(Part(node, path)) is None)
        for node, path in parts
    )
