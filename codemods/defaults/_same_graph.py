"""Whether every training step gives a gradient to the same weights."""

import ast
from collections.abc import Iterator
from itertools import filterfalse

from torchmigrate.analysis.calls import sites
from torchmigrate.analysis.classes import class_of_self
from torchmigrate.analysis.containers import added_later
from torchmigrate.analysis.devices.programs import with_imports
from torchmigrate.analysis.flow import assigned, bindings_of
from torchmigrate.analysis.kinds import UNKNOWN, Array, Tensor, only
from torchmigrate.analysis.memo import memo, recursive
from torchmigrate.analysis.names import qualified_name
from torchmigrate.analysis.options import declarations_of
from torchmigrate.analysis.scopes import definitions, may_be_parameter
from torchmigrate.analysis.syntax import (
    AnyFunction,
    Loop,
    ancestors,
    block_of,
    call_of,
    calls_under,
    enclosing_def,
    is_in_constructor,
    is_inside,
    is_read,
    last_name,
    method_name,
    own_nodes,
    parent,
    project_of,
    receiver,
    same_code,
    source_of,
    statement_of,
    statements_after,
)
from torchmigrate.analysis.values import value_of
from torchmigrate.rewriting.edit import is_helper
from torchmigrate.sources.source import Source

_PURE = {f"builtins.{name}" for name in ("range", "len", "enumerate", "zip", "reversed", "hasattr")}
_PICKERS = {"builtins.getattr", "builtins.max", "builtins.min", "random.choice", "random.sample"}


def trains_same_weights(zero_grad: ast.Call) -> bool:
    """True only where the file has one such step, whose losses are always computed alike."""
    source, statement = source_of(zero_grad), statement_of(zero_grad)
    clearing = source.index.attributes["zero_grad"]
    if sum(same_code(each, zero_grad.func) for each in clearing) > 1:
        return False
    block = block_of(statement)
    later = statements_after(statement)
    steps = _calls_in(later, "step")
    if not steps or _models_vary(source):
        return False
    own = [step for step in steps if same_code(receiver(step), receiver(zero_grad))]
    last = (own or steps)[0].lineno
    passes = [call for call in _calls_in(later, "backward") if call.lineno < last]
    return bool(passes) and not any(
        statement_of(call) not in block or _is_computed_variously(receiver(call)) for call in passes
    )


def _calls_in(statements: list[ast.stmt], method: str) -> list[ast.Call]:
    return [call for call in calls_under(*statements) if method_name(call) == method]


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
    return not all(map(is_in_constructor, [*changes, *attributes.get("requires_grad_", ())]))


@recursive(empty=False, too_deep=True)
def _is_computed_variously(expression: ast.AST) -> bool:
    """Follows the variables of one function back to what they were given."""
    if _varies(expression):
        return True
    for name in ast.walk(expression):
        if not isinstance(name, ast.Name) or _is_callee(name):
            continue
        if _has_unseen_contents(name):
            return True
        for binding in filterfalse(_is_set_once, definitions(name)):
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


def _choices_of(statement: ast.stmt, use: ast.AST) -> Iterator[ast.AST]:
    """The branches and loops that hold an assignment but not its use."""
    return (above for above in ancestors(statement) if not is_inside(use, above))


@recursive(empty=False, too_deep=True)
def _varies(code: ast.AST) -> bool:
    return any(map(_chooses, (code, *own_nodes(code))))


def _chooses(node: ast.AST) -> bool:
    if isinstance(node, ast.If | ast.IfExp):
        return not _is_fixed(node.test)
    if isinstance(node, ast.BoolOp):
        return not _is_fixed(node)
    if isinstance(node, ast.For | ast.comprehension):
        return not all(map(_is_fixed, [node.iter, *getattr(node, "ifs", ())]))
    if isinstance(node, ast.Subscript):
        # A part of a tensor still gives the whole a gradient.
        value = value_of(node.value)
        is_part = any((only(value, Tensor), only(value, Array))) or isinstance(
            node.slice, ast.Tuple
        )
        return not is_part and not _is_fixed(node.slice)
    if not isinstance(node, ast.Call):
        return isinstance(node, ast.While | ast.Try)
    if name := qualified_name(node.func):
        return name in _PICKERS
    if found := sites(node):
        return len(found) > 1 or (not is_helper(found[0].function) and _varies(found[0].function))
    callee = value_of(node.func)
    if method_name(node) and callee == UNKNOWN and not _on_self(node.func):
        return False  # A tensor's method.
    return not _is_fixed(node.func) and (len(callee) > 1 or callee == UNKNOWN)


def _on_self(node: ast.AST) -> bool:
    return isinstance(node, ast.Attribute) and class_of_self(node.value) is not None


@recursive(empty=True, too_deep=False)
def _is_fixed(node: ast.AST) -> bool:
    """Whether it is the same on every step: options, and what constructors and scripts set up."""
    if isinstance(node, ast.Attribute):
        if _on_self(node):
            stores = bindings_of(node)
            return all(map(is_in_constructor, stores)) if stores else node.attr == "training"
        return bool(declarations_of(project_of(node), node.attr) or qualified_name(node))
    if isinstance(node, ast.Name):
        bindings = definitions(node)
        return bool(bindings) and all(_is_set_once(it) or _is_layer_counter(it) for it in bindings)
    if isinstance(node, ast.Call):
        return qualified_name(node.func) in _PURE and all(map(_is_fixed, node.args))
    return all(map(_is_fixed, ast.iter_child_nodes(node)))


def _is_set_once(binding: ast.AST) -> bool:
    around = ast.comprehension | Loop | AnyFunction
    return not any(isinstance(above, around) for above in ancestors(binding))


def _is_layer_counter(binding: ast.AST) -> bool:
    """The variable of a model's loop over its layers, which every call runs in full."""
    function = enclosing_def(binding)
    return getattr(function, "name", "") == "forward" and any(
        is_inside(binding, loop.target) and _is_fixed(loop.iter)
        for loop in ancestors(binding)
        if isinstance(loop, ast.For | ast.comprehension)
    )
