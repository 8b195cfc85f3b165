"""Where a value comes from and where it goes: assignments, attributes, arguments and returns."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable, Iterator, Sequence

from torchmigrate.analysis import attributes, calls, containers, instances
from torchmigrate.analysis.classes import class_of, declares_field
from torchmigrate.analysis.memo import derived
from torchmigrate.analysis.names import referents
from torchmigrate.analysis.parts import OUTSIDE, Part, Path, can_match, index_in, key_of
from torchmigrate.analysis.passing import (
    Hidden,
    Site,
    default_of,
    parameter_defaulting_to,
    parameter_returned,
)
from torchmigrate.analysis.readers import near_readers, readers
from torchmigrate.analysis.scopes import definitions
from torchmigrate.analysis.syntax import (
    AnyFunction,
    Def,
    call_given,
    decorated_with,
    enclosing,
    enclosing_def,
    function_of,
    is_read,
    last_name,
    method_name,
    parent,
    returned,
    yields,
)

MAX_TRACE = 400
MAX_CALLERS = 40
MAX_PATH = 4
_DEAD_ENDS = {ast.Compare, ast.Expr, ast.If, ast.UnaryOp}
_DEAD_ENDS_OF_WHOLES = {*_DEAD_ENDS, ast.Attribute, ast.BinOp}
# What Python makes of a special method's result: the object's elements, or one of them.
_ELEMENTS: dict[str, Path] = {"__iter__": (), "__next__": (None,), "__getitem__": (None,)}


def assigned(target: ast.AST) -> Sequence[Part]:
    """What a binding, a stored attribute or a stored item is given. `x += y` gives itself."""
    if isinstance(target, ast.arg):
        return _passed(target)
    path: Path = ()
    above = parent(target)
    while isinstance(above, ast.Tuple | ast.List):
        after_star = any(isinstance(before, ast.Starred) for before in above.elts)
        path = (None if after_star else index_in(above, target), *path)
        target, above = above, parent(above)
    if isinstance(above, ast.Assign | ast.AnnAssign | ast.NamedExpr):
        given = [Part(above.value, path)] if above.value else []
        return [*given, OUTSIDE] if declares_field(above) else given
    if isinstance(above, ast.AugAssign):
        return [Part(above)]
    if isinstance(above, ast.For | ast.comprehension) and above.target is target:
        return [Part(above.iter, (None, *path))]
    return [OUTSIDE]


def _passed(parameter: ast.arg) -> list[Part]:
    function = function_of(parameter)
    callers = calls.callers(function)
    elements = containers.elements_for(parameter) if callers.escapes else []
    if elements and isinstance(function, ast.Lambda):
        return elements
    given = [_argument(caller, parameter) for caller in callers.sites[:MAX_CALLERS]]
    default = default_of(parameter)
    is_open = callers.escapes or not given or len(callers.sites) > MAX_CALLERS
    found = [*elements, *filter(None, given)]
    if default and (is_open or any(not part or part.path for part in given)):
        found.append(Part(default))
    return [*found, OUTSIDE] if is_open else found


def _argument(site: Site, parameter: ast.arg) -> Part | None:
    given = site.argument_for(parameter)
    if isinstance(given, Hidden):
        return site.unpacked_for(parameter) or OUTSIDE
    return Part(given) if given else None


@derived
def origins(node: ast.AST) -> Sequence[Part] | None:
    """One step back to the expressions that hand this one its value; None if it makes its own."""
    if isinstance(node, ast.IfExp):
        return [Part(node.body), Part(node.orelse)]
    if isinstance(node, ast.BoolOp):
        return [Part(option) for option in node.values]
    if isinstance(node, ast.NamedExpr):
        return [Part(node.value)]
    if isinstance(node, ast.Call):
        if not method_name(node) and (stored := attributes.unnamed_values(node)):
            return [*map(Part, stored), OUTSIDE]
        return [part for site in calls.sites_returning(node) for part in _results(site)] or None
    if isinstance(node, ast.Name | ast.Attribute):
        holders = bindings_of(node)
        return [part for holder in holders for part in _given(holder)] if holders else None
    return None


def sole_origin(node: ast.AST) -> ast.AST | None:
    """The expression that a variable was given, if there is only one."""
    given = (origins(node) or ()) if type(node) is ast.Name else ()
    return given[0].node if len(given) == 1 and not given[0].path else None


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
    return containers.taken_from(node, path) or (containers.contents(node, path) if path else None)


def reads_of(target: ast.AST) -> Sequence[ast.AST]:
    """The expressions that can see what a binding or a stored attribute holds."""
    if isinstance(target, ast.Attribute):
        return attributes.reads_of(target)
    cls = parent(parent(target))
    if isinstance(target, ast.Name) and isinstance(cls, ast.ClassDef):
        return [*near_readers(target), *instances.member_reads(cls, target.id)]
    return near_readers(target)


def destinations(part: Part) -> Sequence[Part]:
    """One step on to the expressions that receive this value, or a container that holds it."""
    node, path = part
    assert node is not None
    if type(parent(node)) in (_DEAD_ENDS if path else _DEAD_ENDS_OF_WHOLES):
        return ()
    return _destinations(node, path)


@derived
def _destinations(node: ast.AST, path: Path) -> Sequence[Part]:
    above = parent(node)
    if isinstance(above, ast.Assign | ast.AnnAssign | ast.NamedExpr) and above.value is node:
        targets = above.targets if isinstance(above, ast.Assign) else [above.target]
        stored = [found for target in targets for found in _stored(target, path)]
        return [*stored, Part(above, path)] if isinstance(above, ast.NamedExpr) else stored
    if isinstance(above, ast.For | ast.comprehension):
        is_element = above.iter is node and path and not isinstance(path[0], str)
        return list(_stored(above.target, path[1:])) if is_element else []
    if isinstance(above, ast.Return | ast.Yield | ast.Lambda):
        function = above if isinstance(above, ast.Lambda) else enclosing_def(above)
        way = (None, *path) if isinstance(above, ast.Yield) else path
        return _out_of(function, way) if function else []
    if isinstance(above, ast.BoolOp) or (isinstance(above, ast.IfExp) and above.test is not node):
        return [Part(above, path)]
    if parameter := parameter_defaulting_to(node):
        return [Part(read, path) for read in readers(parameter)]
    if call := call_given(above if isinstance(above, ast.Starred) else node):
        return _into_call(call, node, path)
    return containers.into_expression(above, node, path)


def _out_of(function: AnyFunction, path: Path) -> list[Part]:
    # For a value that is given back, `_into_call` has led to the one call that it came in by.
    gives_back = parameter_returned(function, False)
    sites = calls.callers(function).sites
    found = [Part(site.call, path) for site in sites if site.partial or not gives_back]
    if isinstance(function, Def) and (cls := class_of(function)):
        if decorated_with(function, "property", "cached_property"):
            found += [Part(read, path) for read in instances.member_reads(cls, function.name)]
        elif function.name in _ELEMENTS:
            way = (*_ELEMENTS[function.name], *path)
            found += [Part(use, way) for use in instances.objects_running(function, cls) if use]
    return found


def _stored(target: ast.AST, path: Path) -> Iterator[Part]:
    if isinstance(target, ast.Tuple | ast.List):
        for index, element in enumerate(target.elts):
            if path and can_match(path[0], index):
                yield from _stored(element, path[1:])
    elif isinstance(target, ast.Subscript):
        key = key_of(target.slice)
        yield from containers.put_into(target.value, (key if type(key) is str else None, *path))
    elif isinstance(target, ast.Name | ast.Attribute):
        yield from (Part(read, path) for read in reads_of(target))


def _into_call(call: ast.Call, given: ast.AST, path: Path) -> list[Part]:
    cls = (
        enclosing(call, ast.ClassDef) if last_name(call.func) in ("setattr", "add_module") else None
    )
    if cls and given in attributes.unnamed_stores(cls):
        return [Part(read, (*way, *path)) for read, way in attributes.unnamed_reads(cls)]
    if later := calls.sites_of_partial(call):
        if given is call.args[0]:
            return [Part(call, path)]
    elif not calls.sites(call):
        is_unpacked = isinstance(parent(given), ast.Starred)
        return [] if is_unpacked else containers.into_call(call, given, path)
    sites = later or calls.sites(call)
    inside = [
        Part(read, way)
        for site in sites
        for parameter, way in site.landings(given, path)
        for read in readers(parameter)
    ]
    is_returned = not later and any(site.argument_returned() is given for site in sites)
    return [*inside, Part(call, path)] if is_returned else inside


def trace_forward(node: ast.AST, path: Path = ()) -> list[Part]:
    """The expression and every other that can give the same object or a container of it."""
    return trace([Part(node, path)], destinations)


def trace_back(start: Part) -> list[Part]:
    """Like `producers`, but with every step on the way."""
    return trace([start], lambda part: (part.node and step_back(part)) or ())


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


def nearby_consumers(node: ast.AST) -> list[ast.AST]:
    """Those that the object reaches without leaving its function."""
    function = enclosing_def(node)

    def step(part: Part) -> list[Part]:
        if part.node is None or isinstance(parent(part.node), ast.Return | ast.Yield):
            return []
        return [it for it in destinations(part) if it.node and enclosing_def(it.node) is function]

    return [found for found, path in trace([Part(node)], step) if found and not path]
