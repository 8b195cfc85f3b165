"""The value that each kind of expression makes of its parts' values."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable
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
    values,
)
from torchmigrate.analysis.classes import (
    find_method,
)
from torchmigrate.analysis.evidence import (
    is_used_as_tensor,
)
from torchmigrate.analysis.kinds import (
    BOOL,
    MAX_KINDS,
    STR,
    TENSOR,
    UNKNOWN,
    Class,
    Function,
    Instance,
    Kind,
    Library,
    Value,
    each,
    items,
    one,
    tuple_of,
    union,
)
from torchmigrate.analysis.names import qualified_name
from torchmigrate.analysis.parts import element_part
from torchmigrate.analysis.passing import Site
from torchmigrate.analysis.syntax import (
    NOT_LITERAL,
    literal,
    method_name,
)


def _attribute(node: ast.Attribute) -> Value:
    if name := qualified_name(node):
        return library.named(name)
    return each(values.value_of(node.value), lambda owner: objects.attribute(owner, node))


def _subscript(node: ast.Subscript) -> Value:
    def held(kind: Kind) -> Value:
        getter = find_method(kind.node, "__getitem__") if isinstance(kind, Instance) else None
        return (
            values.result_of(getter)
            if getter
            else library.subscript(one(kind), node.slice, values.value_of)
        )

    return each(values.value_of(node.value), held)


def _call(node: ast.Call) -> Value:
    if stored := attributes.unnamed_values(node):
        held = union(map(values.value_of, stored)) | UNKNOWN
        return items("iterator", held) if method_name(node) else held
    operands = library.Operands(node, values.value_of, lambda: _added(node))
    if isinstance(node.func, ast.Attribute) and not qualified_name(node.func):
        method = node.func

        def on(owner: Kind) -> Value:
            if objects.is_defined_in_project(owner, method.attr):
                return _called(objects.attribute(owner, method), operands)
            return library.method(owner, method.attr, operands)

        return each(values.value_of(method.value), on)
    return _called(values.value_of(node.func), operands)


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
        return values.result_of(site.function)
    value = values.value_of(given)
    parameter = site.parameter_for(given)
    return (
        value - UNKNOWN | TENSOR
        if value >= UNKNOWN and parameter and is_used_as_tensor(parameter)
        else value
    )


def _added(container: ast.AST) -> Value:
    return values.value_of_parts(containers.added_later(container))


def _elements(nodes: Iterable[ast.expr]) -> Value:
    return values.value_of_parts(map(element_part, nodes))


def _tuple(node: ast.Tuple) -> Value:
    if any(isinstance(element, ast.Starred) for element in node.elts):
        return items("tuple", _elements(node.elts))
    return tuple_of(*[values.value_of(element) for element in node.elts])


def _dict(node: ast.Dict) -> Value:
    held = _filled(_elements(node.values), node, not node.values)
    keys = tuple(map(literal, node.keys))
    if not keys or len(keys) > MAX_KINDS or not all(type(key) is str for key in keys):
        return items("dict", held)
    added = _added(node)
    return items("dict", held, tuple(values.value_of(value) | added for value in node.values), keys)


def _filled(held: Value, container: ast.AST, is_empty: bool) -> Value:
    """A container that starts empty and is not seen to be filled is filled where we cannot see."""
    return (
        UNKNOWN if is_empty and not containers.added_later(container) else held | _added(container)
    )


def _unary(node: ast.UnaryOp) -> Value:
    if (number := literal(node)) is not NOT_LITERAL:
        return values.value_of_constant(number)
    return (
        BOOL
        if isinstance(node.op, ast.Not)
        else library.unary(node.op, values.value_of(node.operand))
    )


def _compare(node: ast.Compare) -> Value:
    if len(node.ops) > 1 or isinstance(node.ops[0], ast.Is | ast.IsNot | ast.In | ast.NotIn):
        return BOOL
    return library.binary(
        values.value_of(node.left), node.ops[0], values.value_of(node.comparators[0]), node
    )


def _either(node: ast.AST) -> Value:
    return values.value_of_parts(flow.origins(node) or ())


EVALUATORS: dict[type, Callable[[Any], Value]] = {
    ast.Attribute: _attribute,
    ast.Call: _call,
    ast.Subscript: _subscript,
    ast.BinOp: lambda node: library.binary(
        values.value_of(node.left), node.op, values.value_of(node.right), node
    ),
    ast.AugAssign: lambda node: library.binary(
        values.value_of(node.target), node.op, values.value_of(node.value), node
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
    ast.ListComp: lambda node: items("list", values.value_of(node.elt) | _added(node)),
    ast.SetComp: lambda node: items("set", values.value_of(node.elt)),
    ast.DictComp: lambda node: items("dict", values.value_of(node.value)),
    ast.GeneratorExp: lambda node: items("iterator", values.value_of(node.elt)),
    ast.JoinedStr: lambda node: STR,
    ast.Lambda: lambda node: one(Function(node)),
}
