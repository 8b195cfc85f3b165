"""Where a value comes from and where it goes: assignments, attributes, arguments and returns."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from torchmigrate.analysis import attributes, calls
from torchmigrate.analysis.names import near_readers, qualified_name, readers, referents
from torchmigrate.analysis.passing import HIDDEN, Site, parameter_returned
from torchmigrate.analysis.scopes import definitions
from torchmigrate.analysis.syntax import (
    AnyFunction,
    Comprehension,
    argument,
    call_given,
    declares_field,
    default_of,
    enclosing_def,
    function_of,
    is_read,
    literal,
    method_called_on,
    method_name,
    parent,
    receiver,
    returned,
    yields,
)

Path = tuple[int | None, ...]
"""The way into nested containers: an index, or None for any element."""

MAX_TRACE = 400
MAX_CALLERS = 40
MAX_PATH = 4
_DEAD_ENDS = {ast.Attribute, ast.BinOp, ast.Compare, ast.Expr, ast.If, ast.UnaryOp}
_SAME_ELEMENTS = {
    f"builtins.{name}" for name in ("list", "tuple", "reversed", "sorted", "iter")
} | {
    "torch.nn.ModuleList",
    "torch.nn.ParameterList",
    "tqdm.tqdm",
    "random.sample",
    "collections.deque",
}


class Part(NamedTuple):
    """An expression, or with a path, something inside the container that it gives.

    `node` is None where the trail leaves the project.
    """

    node: ast.AST | None
    path: Path = ()


OUTSIDE = Part(None)


def assigned(target: ast.AST) -> Sequence[Part]:
    """What a binding, a stored attribute or a stored item is given. `x += y` gives itself."""
    if isinstance(target, ast.arg):
        return _passed(target)
    path: Path = ()
    above = parent(target)
    while isinstance(above, ast.Tuple | ast.List):
        after_star = any(isinstance(before, ast.Starred) for before in above.elts)
        path = (None if after_star else _index_in(above, target), *path)
        target, above = above, parent(above)
    if isinstance(above, ast.Assign | ast.AnnAssign | ast.NamedExpr):
        given = [Part(above.value, path)] if above.value else []
        return [*given, OUTSIDE] if declares_field(above) else given
    if isinstance(above, ast.AugAssign):
        return [Part(above)]
    if isinstance(above, ast.For | ast.comprehension) and above.target is target:
        return [Part(above.iter, (None, *path))]
    return [OUTSIDE]


def _index_in(container: ast.Tuple | ast.List, element: ast.AST) -> int:
    return next(index for index, held in enumerate(container.elts) if held is element)


def _passed(parameter: ast.arg) -> list[Part]:
    function = function_of(parameter)
    callers = calls.callers(function)
    given = [caller.argument_for(parameter) for caller in callers.sites[:MAX_CALLERS]]
    default = default_of(parameter)
    is_open = callers.escapes or not given or len(callers.sites) > MAX_CALLERS
    found = [Part(node) for node in given if isinstance(node, ast.AST)]
    if default and (is_open or None in given):
        found.append(Part(default))
    return [*found, OUTSIDE] if is_open or HIDDEN in given else found


def origins(node: ast.AST) -> Sequence[Part] | None:
    """One step back to the expressions that hand this one its value; None if it makes its own."""
    if isinstance(node, ast.IfExp):
        return [Part(node.body), Part(node.orelse)]
    if isinstance(node, ast.BoolOp):
        return [Part(option) for option in node.values]
    if isinstance(node, ast.NamedExpr):
        return [Part(node.value)]
    if isinstance(node, ast.Call):
        return [part for site in calls.sites_returning(node) for part in _results(site)] or None
    if isinstance(node, ast.Name | ast.Attribute):
        holders = bindings_of(node)
        return [part for holder in holders for part in _given(holder)] if holders else None
    return None


def bindings_of(node: ast.Name | ast.Attribute) -> Sequence[ast.AST]:
    """The bindings, stored attributes and `register_buffer` calls that a read can see."""
    if isinstance(node, ast.Name) and not is_read(node):
        return definitions(node)
    found = [referent for referent in referents(node) if isinstance(referent, ast.AST)]
    return found or (attributes.stores_seen_by(node) if isinstance(node, ast.Attribute) else ())


def _given(holder: ast.AST) -> Sequence[Part]:
    if isinstance(holder, ast.Call):
        return [Part(attributes.registered_value(holder))]
    return [Part(holder)] if isinstance(holder, AnyFunction | ast.ClassDef) else assigned(holder)


def _results(site: Site) -> list[Part]:
    if given := site.argument_returned():
        return [Part(given)]
    function = site.function
    return [Part(function)] if yields(function) else [Part(node) for node in returned(function)]


def producers(node: ast.AST, path: Path = ()) -> list[Part]:
    """All the way back to the expressions that make the value, also through containers."""
    found: list[Part] = []
    pending = [Part(node, path)]
    seen = set(pending)
    for part in pending:
        earlier = step_back(part) if part.node and len(part.path) <= MAX_PATH else None
        if earlier is None:
            found.append(part)
        elif len(seen) > MAX_TRACE:
            return [*found, OUTSIDE]
        for new in earlier or ():
            if new not in seen:
                seen.add(new)
                pending.append(new)
    return found


def step_back(part: Part) -> Sequence[Part] | None:
    node, path = part
    assert node is not None
    if (earlier := origins(node)) is not None:
        return [Part(source, (*way, *path)) if source else OUTSIDE for source, way in earlier]
    if isinstance(node, ast.Subscript) and not isinstance(node.slice, ast.Slice | ast.Tuple):
        index = literal(node.slice)
        return [Part(node.value, (index if type(index) is int and index >= 0 else None, *path))]
    return _contents(node, path) if path else None


def _contents(node: ast.AST, path: Path) -> Sequence[Part] | None:
    index, rest = path[0], path[1:]
    if isinstance(node, ast.Tuple | ast.List):
        starred = any(isinstance(element, ast.Starred) for element in node.elts)
        held = node.elts if index is None or starred else node.elts[index : index + 1]
        return [
            Part(element.value, (None, *rest)) if isinstance(element, ast.Starred)
            else Part(element, rest)
            for element in (*held, *added_later(node))
        ]  # fmt: skip
    if isinstance(node, ast.ListComp | ast.GeneratorExp):
        return [Part(node.elt, rest)]
    if isinstance(node, ast.Dict):
        return [Part(held, rest) for held in (*node.values, *added_later(node))]
    if isinstance(node, AnyFunction):
        return [
            Part(each.value, rest if isinstance(each, ast.Yield) else path) for each in yields(node)
        ]
    return _contents_of_call(node, rest) if isinstance(node, ast.Call) else None


def _contents_of_call(call: ast.Call, rest: Path) -> Sequence[Part] | None:
    name = qualified_name(call.func)
    if name in _SAME_ELEMENTS:
        given = [Part(held, (None, *rest)) for held in call.args[:1]]
        return [*given, *(Part(added, rest) for added in added_later(call))]
    column = rest[0] if rest else None
    if name == "builtins.enumerate" and column == 1:
        return [Part(argument(call, 0), (None, *rest[1:]))]
    if name == "builtins.zip" and column is not None and (given_column := argument(call, column)):
        return [Part(given_column, (None, *rest[1:]))]
    return None


def added_later(container: ast.AST) -> list[ast.expr]:
    """What is appended to or stored in a new container, under the name that it is first given."""
    added: list[ast.expr] = []
    for use in (use for target in _first_holders(container) for use in _direct_reads(target)):
        above, call = parent(use), method_called_on(use)
        if call and call.args and method_name(call) in ("append", "insert", "add", "add_module"):
            added.append(call.args[-1])
        elif isinstance(above, ast.Subscript) and above.value is use and not is_read(above):
            added += [
                node for node, path in assigned(above) if isinstance(node, ast.expr) and not path
            ]
    return added


def _first_holders(container: ast.AST) -> list[ast.expr]:
    """`a` in `a = []`, and in `a, b = [], []`."""
    above = parent(container)
    if isinstance(above, ast.Assign | ast.AnnAssign) and above.value is container:
        return above.targets if isinstance(above, ast.Assign) else [above.target]
    if isinstance(above, ast.Tuple) and isinstance(statement := parent(above), ast.Assign):
        rows = [getattr(target, "elts", ()) for target in statement.targets]
        index = _index_in(above, container)
        return [row[index] for row in rows if len(row) == len(above.elts)]
    return []


def _direct_reads(target: ast.AST) -> Sequence[ast.AST]:
    if isinstance(target, ast.Name):
        return near_readers(target)
    return attributes.reads_in_class(target) if isinstance(target, ast.Attribute) else ()


def reads_of(target: ast.AST) -> Sequence[ast.AST]:
    """The expressions that can see what a binding or a stored attribute holds."""
    return (
        attributes.reads_of(target) if isinstance(target, ast.Attribute) else near_readers(target)
    )


def destinations(part: Part) -> list[Part]:
    """One step on to the expressions that receive this value, or a container that holds it."""
    node, path = part
    assert node is not None
    above = parent(node)
    if type(above) in _DEAD_ENDS:
        return []
    if isinstance(above, ast.Assign | ast.AnnAssign | ast.NamedExpr) and above.value is node:
        targets = above.targets if isinstance(above, ast.Assign) else [above.target]
        stored = [found for target in targets for found in _stored(target, path)]
        return [*stored, Part(above, path)] if isinstance(above, ast.NamedExpr) else stored
    if isinstance(above, ast.For | ast.comprehension):
        return list(_stored(above.target, path[1:])) if above.iter is node and path else []
    if isinstance(above, ast.Return | ast.Yield | ast.Lambda):
        function = above if isinstance(above, ast.Lambda) else enclosing_def(above)
        return (
            _out_of(function, (None, *path) if isinstance(above, ast.Yield) else path)
            if function
            else []
        )
    if call := call_given(node):
        return _into_call(call, node, path)
    return _into_expression(above, node, path)


def _out_of(function: AnyFunction, path: Path) -> list[Part]:
    if parameter_returned(function, False):
        return []  # `_into_call` has led to the one call that this value came in by.
    return [Part(site.call, path) for site in calls.callers(function).sites]


def _into_expression(above: ast.AST, node: ast.AST, path: Path) -> list[Part]:
    if isinstance(above, ast.BoolOp) or (isinstance(above, ast.IfExp) and above.test is not node):
        return [Part(above, path)]
    if isinstance(above, ast.Tuple | ast.List) and is_read(above):
        return [Part(above, (_index_in(above, node), *path))]
    if isinstance(above, Comprehension) or (isinstance(above, ast.Dict) and node in above.values):
        return [Part(above, (None, *path))]
    if isinstance(above, ast.Subscript) and above.value is node and path and is_read(above):
        if isinstance(above.slice, ast.Slice):
            return [Part(above, (None, *path[1:]))]
        index = literal(above.slice)
        elsewhere = type(index) is int and index >= 0 and path[0] not in (None, index)
        return [] if elsewhere else [Part(above, path[1:])]
    if isinstance(above, ast.Starred) and path and isinstance(call := parent(above), ast.Call):
        return [
            Part(read, path[1:])
            for site in calls.sites(call)
            for parameter in site.parameters_under(above, path[0])
            for read in readers(parameter)
        ]
    return []


def _stored(target: ast.AST, path: Path) -> Iterator[Part]:
    if isinstance(target, ast.Tuple | ast.List):
        for index, element in enumerate(target.elts):
            if path and path[0] in (None, index):
                yield from _stored(element, path[1:])
    elif isinstance(target, ast.Subscript):
        yield from _put_into(target.value, path)
    elif isinstance(target, ast.Name | ast.Attribute):
        yield from (Part(read, path) for read in reads_of(target))


def _put_into(container: ast.AST, path: Path) -> list[Part]:
    holders = bindings_of(container) if isinstance(container, ast.Name | ast.Attribute) else ()
    return [
        Part(read, (None, *path))
        for holder in holders
        if not isinstance(holder, ast.Call)
        for read in reads_of(holder)
    ]


def _into_call(call: ast.Call, given: ast.AST, path: Path) -> list[Part]:
    if sites := calls.sites(call):
        receiving = filter(None, (site.parameter_for(given) for site in sites))
        inside = [Part(read, path) for parameter in receiving for read in readers(parameter)]
        is_returned = any(site.argument_returned() is given for site in sites)
        return [*inside, Part(call, path)] if is_returned else inside
    name = qualified_name(call.func)
    if method_name(call) in ("append", "insert") and not name:
        return _put_into(receiver(call), path)
    if path and name in _SAME_ELEMENTS:
        return [Part(call, (None, *path[1:]))]
    if path and name == "builtins.enumerate":
        return [Part(call, (None, 1, *path[1:]))]
    if path and name == "builtins.zip" and given in call.args:
        return [Part(call, (None, call.args.index(given), *path[1:]))]
    return []


def trace_forward(node: ast.AST, path: Path = ()) -> list[Part]:
    """The expression and every other that can give the same object or a container of it."""
    return trace([Part(node, path)], destinations)


def trace(starts: Iterable[Part], step: Callable[[Part], Iterable[Part]]) -> list[Part]:
    """All that repeated steps reach. A trail too long to follow ends in OUTSIDE."""
    found = list(dict.fromkeys(starts))
    seen = set(found)
    for part in found:
        if len(found) > MAX_TRACE:
            return [*found, OUTSIDE]
        for later in step(part):
            if later not in seen and len(later.path) <= MAX_PATH:
                seen.add(later)
                found.append(later)
    return found


def consumers(node: ast.AST) -> list[ast.AST]:
    """The expressions that can give the very object that this one gives, itself included.

    Look at their parents to see what is done with the object.
    """
    return [found for found, path in trace_forward(node) if found and not path]
