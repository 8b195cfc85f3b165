"""What an expression is, through assignments, attributes, arguments and returns, across files.

The answer describes the code as it ran on the release that it was written for.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any

from torchmigrate.analysis import (
    attributes,
    calls,
    containers,
    flow,
    gathered,
    library,
    loaders,
    objects,
)
from torchmigrate.analysis.classes import (
    class_of,
    find_method,
    is_autograd_function,
    self_parameter,
)
from torchmigrate.analysis.evidence import (
    annotated_value,
    is_ruled_out_as_tensor,
    is_used_as_tensor,
    tensor_shown_by_uses,
    without_changes_in_place,
)
from torchmigrate.analysis.kinds import (
    BOOL,
    MAX_KINDS,
    NONE,
    NOTHING,
    STR,
    TENSOR,
    UNKNOWN,
    Class,
    Function,
    Instance,
    Kind,
    Library,
    Scalar,
    Tensor,
    Value,
    each,
    items,
    one,
    only,
    sole_constant,
    some,
    tuple_of,
    union,
)
from torchmigrate.analysis.library.layers import is_module
from torchmigrate.analysis.memo import recursive
from torchmigrate.analysis.modules import Module
from torchmigrate.analysis.names import Referent, qualified_name, referents
from torchmigrate.analysis.parts import Part, element_part
from torchmigrate.analysis.passing import Site
from torchmigrate.analysis.scopes import definitions
from torchmigrate.analysis.syntax import (
    NOT_LITERAL,
    AnyFunction,
    Def,
    decorated_with,
    function_of,
    literal,
    method_name,
    parameters,
    returned,
    yields,
)


def value_of(node: ast.AST | None) -> Value:
    if type(node) is ast.Name:
        return _name(node)
    if type(node) is ast.Constant:
        return _constant(node.value)
    return UNKNOWN if node is None else _computed(node)


def library_name(node: ast.AST) -> str | None:
    """Like `names.qualified_name`, but also through assignments: `act = F.relu`."""
    if name := qualified_name(node):
        return name
    found = only(value_of(node), Library)
    return found[0].name if len(found) == 1 else None


def constant_of(node: ast.AST | None) -> Any:
    """The one constant that an expression always is, else NOT_LITERAL."""
    return sole_constant(value_of(node))


def scalar_types(node: ast.AST | None) -> set[str]:
    """Such as `{"int"}`. Empty unless the expression is surely a Python number, string or None."""
    return {kind.type for kind in only(value_of(node), Scalar)}


def is_tensor(node: ast.AST | None) -> bool:
    """Whether every origin makes a tensor. `tensors.usage.is_surely_tensor` also looks at uses."""
    return bool(only(value_of(node), Tensor))


def holds_module(node: ast.AST) -> bool:
    """Whether the expression may be a `torch.nn.Module`."""
    return any(map(is_module, value_of(node)))


@recursive(empty=NOTHING, too_deep=UNKNOWN)
def _computed(node: ast.AST) -> Value:
    evaluate = _EVALUATORS.get(type(node))
    return evaluate(node) if evaluate else UNKNOWN


@lru_cache(maxsize=4096, typed=True)
def _constant(constant: object) -> Value:
    kind: Any = "none" if constant is None else type(constant).__name__
    return UNKNOWN if kind in ("complex", "ellipsis") else one(Scalar(kind, constant))


def value_of_parts(parts: Iterable[Part]) -> Value:
    found = []
    for node, path in parts:
        value = value_of(node)
        for key in path:
            value = library.entry(value, key) if isinstance(key, str) else _element(value, key)
        found.append(value)
    return union(found)


def _element(container: Value, index: int | None) -> Value:
    def held(kind: Kind) -> Value:
        iterator = find_method(kind.node, "__iter__") if isinstance(kind, Instance) else None
        return library.element(result_of(iterator) if iterator else one(kind), index)

    return each(container, held)


def value_of_referent(referent: Referent) -> Value:
    if isinstance(referent, str):
        return library.named(referent)
    return one(referent) if isinstance(referent, Module) else value_of_binding(referent)


@recursive(empty=NOTHING, too_deep=UNKNOWN)
def value_of_binding(binding: ast.AST) -> Value:
    if isinstance(binding, Def):
        return one(Function(binding))
    if isinstance(binding, ast.ClassDef):
        return one(Class(binding))
    if isinstance(binding, ast.alias):
        return union(map(value_of_referent, referents(binding))) or UNKNOWN
    if isinstance(binding, ast.arg):
        value = _parameter(binding)
    else:
        value = value_of_parts(flow.assigned(binding))
    if value >= UNKNOWN and is_used_as_tensor(binding):
        value = value - UNKNOWN | tensor_shown_by_uses(binding)
    return without_changes_in_place(binding, value)


def _parameter(parameter: ast.arg) -> Value:
    function = function_of(parameter)
    if parameter in (function.args.vararg, function.args.kwarg):
        return gathered.value_of_gathered(parameter)
    if (cls := class_of(function)) and parameters(function)[:1] == [parameter]:
        if self_parameter(function):
            return one(Instance(cls, exact=False))
        if decorated_with(function, "classmethod"):
            return one(Class(cls))
    elif cls and getattr(function, "name", "") == "backward" and is_autograd_function(cls):
        return TENSOR
    declared = annotated_value(parameter.annotation)
    if declared is not None and declared != TENSOR:
        return declared
    passed = value_of_parts(flow.assigned(parameter))
    return passed - UNKNOWN | declared if declared and passed >= UNKNOWN else passed


@recursive(empty=NOTHING, too_deep=UNKNOWN)
def result_of(function: AnyFunction) -> Value:
    """What calling one of the project's functions gives."""
    if produced := yields(function):
        parts = [Part(each.value, () if type(each) is ast.Yield else (None,)) for each in produced]
        return items("iterator", value_of_parts(parts))
    if results := returned(function):
        return union([value_of(result) for result in results])
    is_abstract = isinstance(function, Def) and isinstance(function.body[-1], ast.Raise | ast.Pass)
    return UNKNOWN if is_abstract else NONE


def _name(node: ast.Name) -> Value:
    """Not cached, as its bindings are."""
    found = referents(node) if type(node.ctx) is ast.Load else definitions(node)
    if len(found) == 1:
        value = value_of_referent(found[0])
    elif found:
        value = union([value_of_referent(referent) for referent in found])
    else:
        return library.named("builtins.xrange") if node.id == "xrange" else UNKNOWN
    if is_ruled_out_as_tensor(node):
        return value.difference(some(value, Tensor)) or UNKNOWN
    return value


def _attribute(node: ast.Attribute) -> Value:
    if name := qualified_name(node):
        return library.named(name)
    return each(value_of(node.value), lambda owner: objects.attribute(owner, node))


def _subscript(node: ast.Subscript) -> Value:
    def held(kind: Kind) -> Value:
        getter = find_method(kind.node, "__getitem__") if isinstance(kind, Instance) else None
        return result_of(getter) if getter else library.subscript(one(kind), node.slice, value_of)

    return each(value_of(node.value), held)


def _call(node: ast.Call) -> Value:
    if stored := attributes.unnamed_values(node):
        held = union(map(value_of, stored)) | UNKNOWN
        return items("iterator", held) if method_name(node) else held
    operands = library.Operands(node, value_of, lambda: _added(node))
    if isinstance(node.func, ast.Attribute) and not qualified_name(node.func):
        method = node.func

        def on(owner: Kind) -> Value:
            if objects.is_defined_in_project(owner, method.attr):
                return _called(objects.attribute(owner, method), operands)
            return library.method(owner, method.attr, operands)

        return each(value_of(method.value), on)
    return _called(value_of(node.func), operands)


def _called(callee: Value, operands: library.Operands) -> Value:
    def result(kind: Kind) -> Value:
        if isinstance(kind, Class):
            return one(Instance(kind.node))
        if functions := calls.functions_run_by(kind):
            sites = [Site(operands.call, it.node, it.bound, it.partial) for it in functions]
            return union(map(_result_at, sites))
        if later := calls.sites_of_partial(operands.call):
            return frozenset(Function(it.function, it.bound, it.partial) for it in later)
        if isinstance(kind, Library) and kind.name == loaders.LOADER:
            return loaders.loader_made_by(operands.call)
        if isinstance(kind, Library) and kind.name == "builtins.map":
            return gathered.value_of_map(operands)
        return library.call(kind, operands)

    return each(callee, result)


def _result_at(site: Site) -> Value:
    given = site.argument_returned(moved=True)
    if given is None:
        return result_of(site.function)
    value = value_of(given)
    parameter = site.parameter_for(given)
    return (
        value - UNKNOWN | TENSOR
        if value >= UNKNOWN and parameter and is_used_as_tensor(parameter)
        else value
    )


def _added(container: ast.AST) -> Value:
    return value_of_parts(containers.added_later(container))


def _elements(nodes: Iterable[ast.expr]) -> Value:
    return value_of_parts(map(element_part, nodes))


def _tuple(node: ast.Tuple) -> Value:
    if any(isinstance(element, ast.Starred) for element in node.elts):
        return items("tuple", _elements(node.elts))
    return tuple_of(*[value_of(element) for element in node.elts])


def _dict(node: ast.Dict) -> Value:
    held = _filled(_elements(node.values), node, not node.values)
    keys = tuple(map(literal, node.keys))
    if not keys or len(keys) > MAX_KINDS or not all(type(key) is str for key in keys):
        return items("dict", held)
    added = _added(node)
    return items("dict", held, tuple(value_of(value) | added for value in node.values), keys)


def _filled(held: Value, container: ast.AST, is_empty: bool) -> Value:
    """A container that starts empty and is not seen to be filled is filled where we cannot see."""
    return (
        UNKNOWN if is_empty and not containers.added_later(container) else held | _added(container)
    )


def _unary(node: ast.UnaryOp) -> Value:
    if (number := literal(node)) is not NOT_LITERAL:
        return _constant(number)
    return BOOL if isinstance(node.op, ast.Not) else library.unary(node.op, value_of(node.operand))


def _compare(node: ast.Compare) -> Value:
    if len(node.ops) > 1 or isinstance(node.ops[0], ast.Is | ast.IsNot | ast.In | ast.NotIn):
        return BOOL
    return library.binary(value_of(node.left), node.ops[0], value_of(node.comparators[0]), node)


def _either(node: ast.AST) -> Value:
    return value_of_parts(flow.origins(node) or ())


_EVALUATORS: dict[type, Callable[[Any], Value]] = {
    ast.Attribute: _attribute,
    ast.Call: _call,
    ast.Subscript: _subscript,
    ast.BinOp: lambda node: library.binary(
        value_of(node.left), node.op, value_of(node.right), node
    ),
    ast.AugAssign: lambda node: library.binary(
        value_of(node.target), node.op, value_of(node.value), node
    ),
    ast.UnaryOp: _unary,
    ast.Compare: _compare,
    ast.IfExp: _either,
    ast.BoolOp: _either,
    ast.NamedExpr: _either,
    ast.Tuple: _tuple,
    ast.List: lambda node: items("list", _filled(_elements(node.elts), node, not node.elts)),
    ast.Set: lambda node: items("set", _elements(node.elts)),
    ast.Dict: _dict,
    ast.ListComp: lambda node: items("list", value_of(node.elt) | _added(node)),
    ast.SetComp: lambda node: items("set", value_of(node.elt)),
    ast.DictComp: lambda node: items("dict", value_of(node.value)),
    ast.GeneratorExp: lambda node: items("iterator", value_of(node.elt)),
    ast.JoinedStr: lambda node: STR,
    ast.Lambda: lambda node: one(Function(node)),
}
