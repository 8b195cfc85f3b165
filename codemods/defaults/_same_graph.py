"""Whether every training step gives a gradient to the same weights."""

import ast
from collections.abc import Iterator
from itertools import filterfalse

from torchmigrate.analysis.calls import sites
from torchmigrate.analysis.classes import is_in_autograd_function, is_own_attribute
from torchmigrate.analysis.containers import added_later
from torchmigrate.analysis.devices.takers import is_given_as_device
from torchmigrate.analysis.flow import assigned, producers
from torchmigrate.analysis.kinds import UNKNOWN, Class, Made, Tensor, only, some
from torchmigrate.analysis.memo import memo, recursive
from torchmigrate.analysis.names import qualified_name
from torchmigrate.analysis.programs import with_imports
from torchmigrate.analysis.scopes import definitions, may_be_parameter, running_scope
from torchmigrate.analysis.syntax import (
    AnyFunction,
    Def,
    Loop,
    ancestors,
    call_of,
    enclosing_def,
    is_in_constructor,
    is_inside,
    is_read,
    last_name,
    method_calls,
    method_name,
    own_nodes,
    parent,
    position,
    receiver,
    same_code,
    source_of,
    statement_of,
    statements_before,
    without_call,
)
from torchmigrate.analysis.tensors.gradients import contexts_of, trains
from torchmigrate.analysis.values import library_name, value_of
from torchmigrate.rewriting.edit import is_helper
from torchmigrate.sources.source import Source

from .._shared.old_step import STEP, calls_to
from ._fixed import is_fixed, is_set_once
from ._schedulers import is_optimiser_step
from ._weightless import is_part_of_tensor, keeps_graph, may_reach_weights

_WEIGHTS = ("parameters", "named_parameters")
_PICKERS = {"builtins.getattr", "builtins.max", "builtins.min", "random.choice", "random.sample"}


def trains_same_weights(zero_grad: ast.Call) -> bool:
    """True only where each optimiser has one step, whose losses are always computed alike."""
    scope = running_scope(zero_grad)
    steps = _optimiser_steps(scope)
    steps = [step for step in steps if same_code(_stepped(step), receiver(zero_grad))] or steps
    return (
        bool(steps)
        and all(_is_only_step(step) and _follows_same_passes(step, zero_grad) for step in steps)
        and not any(map(_is_sometimes_volatile, own_nodes(scope)))
        and not _models_vary(source_of(zero_grad))
    )


@memo
def _optimiser_steps(scope: ast.AST) -> list[ast.Call]:
    through_helper = [it for it in calls_to(STEP, source_of(scope)) if running_scope(it) is scope]
    return [*filter(is_optimiser_step, _calls_in(scope, "step")), *through_helper]


def _stepped(step: ast.Call) -> ast.expr:
    return receiver(step) if method_name(step) else step.args[0]


def _is_sometimes_volatile(node: ast.AST) -> bool:
    return isinstance(node, ast.keyword) and node.arg == "volatile" and not is_fixed(node.value)


@memo
def _calls_in(scope: ast.AST, method: str) -> list[ast.Call]:
    return [call for call in method_calls(source_of(scope), method) if running_scope(call) is scope]


def _is_only_step(step: ast.Call) -> bool:
    optimiser = _stepped(step)
    value = value_of(optimiser)
    return not any(
        other is not step.func
        and not is_helper(enclosing_def(other))
        and (
            not value.isdisjoint(some(value_of(other.value), Made))
            or (same_code(other.value, optimiser) and value_of(other.value) == value >= UNKNOWN)
        )
        for other in source_of(step).index.attributes.get("step", ())
    )


def _follows_same_passes(step: ast.Call, zero_grad: ast.Call) -> bool:
    """Whether the backward passes since gradients were cleared run on every way to the step."""
    scope = running_scope(step)
    since = position(zero_grad) if position(zero_grad) < position(step) else (0, 0)
    passes = [call for call in _calls_in(scope, "backward") if since < position(call)]
    passes = [call for call in passes if position(call) < position(step)]
    on_the_way = {each for above in ancestors(step) for each in _before(above)}
    return (
        bool(passes)
        and all(statement_of(call) in on_the_way for call in passes)
        and not any(
            position(passes[0]) < position(call) < position(step)
            for call in _calls_in(scope, "zero_grad")
        )
        and not any(_is_computed_variously(receiver(call)) for call in passes)
    )


def _before(node: ast.AST) -> list[ast.stmt]:
    return statements_before(node) if isinstance(node, ast.stmt) else []


@memo
def _models_vary(source: Source) -> bool:
    """Containers hide which `forward` runs, so all that the program imports are looked at."""
    return any(
        any(map(_varies, each.index.declarations.get("forward", ()))) or _freezes(each)
        for each in with_imports([source])
    )


def _freezes(source: Source) -> bool:
    attributes = source.index.attributes
    changes = [node for node in attributes.get("requires_grad", ()) if not is_read(node)]
    changes += attributes.get("requires_grad_", ())
    return any(_is_repeated(each) and not _is_computed(each.value) for each in changes)


def _is_computed(tensor: ast.expr) -> bool:
    """As the input is by which a gradient penalty differentiates."""
    return all(
        isinstance(made, ast.Call | ast.BinOp)
        and not path
        and only(value_of(made), Tensor)
        and last_name(without_call(made)) not in ("Parameter", "next")
        for made, path in producers(tensor)
    )


def _is_repeated(change: ast.AST) -> bool:
    """Not in a constructor, nor in a script before it has trained."""
    around = [above for above in ancestors(change) if isinstance(above, Loop | AnyFunction)]
    is_set_up = all(method_name(getattr(above, "iter", None)) in _WEIGHTS for above in around)
    earlier = (each for above in ancestors(change) for each in _before(above))
    runs = (each for each in earlier if not isinstance(each, Def | ast.ClassDef))
    return any(map(trains, runs)) if is_set_up else not is_in_constructor(change)


@recursive(empty=False, too_deep=True)
def _is_computed_variously(expression: ast.AST) -> bool:
    """Follows the variables of one function back to what they were given."""
    if not may_reach_weights(expression):
        return False
    if _varies(expression):
        return True
    for name in ast.walk(expression):
        if not isinstance(name, ast.Name) or _is_callee(name) or not may_reach_weights(name):
            continue
        if any(map(is_given_as_device, (name, *ancestors(name)))):
            continue
        if _has_unseen_contents(name) or _takes_turns(name):
            return True
        for binding in filterfalse(is_set_once, definitions(name)):
            statement = parent(binding) if isinstance(binding, ast.arg) else statement_of(binding)
            if isinstance(statement, ast.Assign | ast.AugAssign) and (
                any(map(_chooses, _choices_of(statement, name)))
                or _is_computed_variously(statement.value)
                or (isinstance(statement, ast.AugAssign) and _is_computed_variously(binding))
            ):
                return True
    return False


def _is_callee(name: ast.Name) -> bool:
    return bool(call_of(name) or qualified_name(name))


def _has_unseen_contents(name: ast.Name) -> bool:
    """A container that is filled later, or a parameter that may hold any loss."""
    is_given = may_be_parameter(name)
    made = (node for binding in definitions(name) for node, _ in assigned(binding) if node)
    return (is_given and last_name(parent(name)) == "backward") or any(
        isinstance(node, ast.List | ast.Dict) and added_later(node) for node in made
    )


def _takes_turns(name: ast.Name) -> bool:
    """A parameter or a loop's variable that is given one graph and then another."""
    if any(isinstance(parent(each), ast.Assign | ast.AugAssign) for each in definitions(name)):
        return False
    made = [node for node, path in producers(name) if node and not path]
    return len(made) > 1 and any(map(may_reach_weights, made))


def _choices_of(statement: ast.stmt, use: ast.AST) -> Iterator[ast.AST]:
    """The branches and loops that hold an assignment but not its use."""
    return (above for above in ancestors(statement) if not is_inside(use, above))


@recursive(empty=False, too_deep=True)
def _varies(code: ast.AST) -> bool:
    is_one_operation = is_helper(code) or is_in_autograd_function(code)
    return not is_one_operation and any(map(_chooses, (code, *own_nodes(code))))


def _chooses(node: ast.AST) -> bool:
    """Whether it can lead to other weights on one step than on the next."""
    if isinstance(node, ast.If):
        return not is_fixed(node.test) and not keeps_graph(node)
    if isinstance(node, ast.IfExp | ast.BoolOp):
        return not is_fixed(getattr(node, "test", node)) and may_reach_weights(node)
    if isinstance(node, ast.comprehension):
        return _picks_turns(node) and may_reach_weights(parent(node))
    if isinstance(node, ast.For | ast.While):
        return (isinstance(node, ast.While) or _picks_turns(node)) and not keeps_graph(node)
    if isinstance(node, ast.Subscript):
        return not (is_fixed(node.slice) or is_part_of_tensor(node)) and may_reach_weights(node)
    if isinstance(node, ast.Call):
        return _picks_callee(node) and may_reach_weights(node)
    if isinstance(node, ast.With) and "set_grad_enabled" in contexts_of(node):
        flags = (flag for item in node.items for flag in getattr(item.context_expr, "args", ()))
        return not all(map(is_fixed, flags)) and not trains(node)
    return isinstance(node, ast.Try)


def _picks_turns(loop: ast.For | ast.comprehension) -> bool:
    """A loop along a tensor, as over time, runs the same layers however long that is."""
    if not all(map(is_fixed, getattr(loop, "ifs", ()))):
        return True
    items = loop.iter
    if isinstance(items, ast.Call) and qualified_name(items.func) == "builtins.range":
        return not is_fixed(items) and not (len(items.args) == 1 and _is_size(items.args[0]))
    if isinstance(items, ast.Name) and not may_be_parameter(items) and may_reach_weights(items):
        return False  # The choices that made the list are looked at.
    return not is_fixed(items) and not only(value_of(items), Tensor)


def _is_size(count: ast.AST) -> bool:
    made = (node for node, _ in producers(count))
    return all(node and last_name(without_call(node)) in ("size", "shape") for node in made)


def _picks_callee(call: ast.Call) -> bool:
    if name := library_name(call.func):
        return name in _PICKERS
    if found := sites(call):
        if any(_varies(site.function) for site in found):
            return True
        return (len(found) > 1 or _is_one_of_several(call.func)) and not is_fixed(call.func)
    callee = value_of(call.func)
    if method_name(call) and callee == UNKNOWN and not is_own_attribute(call.func):
        return False  # A tensor's method.
    return not is_fixed(call.func) and (len(callee) > 1 or callee == UNKNOWN)


def _is_one_of_several(model: ast.expr) -> bool:
    """Objects of one class have the same value, but not the same weights."""
    made = [node for node, _ in producers(model)] if isinstance(model, ast.Name) else []
    constructions = [n for n in made if isinstance(n, ast.Call) and some(value_of(n.func), Class)]
    return len(constructions) > 1
