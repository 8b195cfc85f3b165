"""The calls that give a library's function or class its arguments, by whatever route."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from torchmigrate.analysis.calls import callers
from torchmigrate.analysis.classes import find_method, own_members, project_lineage, subclasses
from torchmigrate.analysis.flow import consumers, producers
from torchmigrate.analysis.instances import calls_through, constructions
from torchmigrate.analysis.memo import memo
from torchmigrate.analysis.names import qualified_name
from torchmigrate.analysis.parts import written_entries
from torchmigrate.analysis.readers import readers
from torchmigrate.analysis.syntax import (
    argument,
    call_given,
    call_of,
    calls_under,
    enclosing_def,
    is_super,
    literal,
    method_called_on,
    method_name,
    parameters,
    parent,
    project_of,
    receiver,
    unpacked_dicts,
)
from torchmigrate.analysis.values import library_name
from torchmigrate.sources.project import Project


class Construction(NamedTuple):
    """`skipped` leading arguments, such as an explicit `self`, are not the constructor's own."""

    call: ast.Call
    skipped: int = 0


def calls_of(function: ast.expr) -> Iterator[ast.Call]:
    """Those of the constructions that can mean no other library function."""
    name, above = qualified_name(function), parent(function)
    for call, skipped in constructions_through(function):
        if skipped or isinstance(above, ast.ClassDef) or library_name(call.func) == name:
            yield call


def runs_of(reference: ast.expr) -> Iterator[ast.Call]:
    """The calls that compute with one of torch's layers, or with its functional form."""
    is_function = ".functional." in (qualified_name(reference) or "")
    for made in calls_of(reference):
        yield from [made] if is_function else calls_through(made)


def given(call: ast.Call, index: int | None, name: str) -> ast.expr | None:
    """An argument of one of those calls."""
    passes_self = method_name(call) == "__init__" and not is_super(receiver(call))
    skipped = passes_self or qualified_name(call.func) == "functools.partial"
    return argument(call, index if index is None else index + skipped, name)


def constructions_through(reference: ast.expr) -> Iterator[Construction]:
    """Direct calls, aliases, `partial`, `Class.__init__(self)`, and subclasses' `super()`."""
    above = parent(reference)
    if call := call_of(reference):
        yield Construction(call)
    elif isinstance(above, ast.ClassDef) and reference in above.bases:
        yield from map(Construction, _through_subclass(above))
    elif call := _with_leading_argument(reference):
        yield Construction(call, 1)
    else:
        yield from map(Construction, calls_through(reference))


def _with_leading_argument(reference: ast.expr) -> ast.Call | None:
    call = method_called_on(reference)
    return call if method_name(call) == "__init__" else _partial_of(reference)


def _partial_of(function: ast.expr) -> ast.Call | None:
    call = call_given(function)
    return call if call and qualified_name(call.func) == "functools.partial" else None


def _through_subclass(base: ast.ClassDef) -> Iterator[ast.Call]:
    for cls in (base, *subclasses(base)):
        if any(own_members(above, "__init__") for above in project_lineage(cls)[1:]):
            continue
        initialiser = find_method(cls, "__init__")
        inner = list(filter(_is_super_init, calls_under(initialiser))) if initialiser else []
        if not initialiser or (inner and all(map(_only_forwards, inner))):
            yield from filter(None, constructions(cls))
        else:
            yield from inner


def _only_forwards(call: ast.Call) -> bool:
    """Whether it hands on the `*args, **kwargs` that are all its method takes."""
    method = enclosing_def(call)
    if not method or len(parameters(method)) != 1 or method.args.kwonlyargs:
        return False
    taken = [method.args.vararg, method.args.kwarg]
    handed = [getattr(each, "value", None) for each in (*call.args, *call.keywords)]
    return [readers(each) for each in taken if each] == [[each] for each in handed]


def _is_super_init(call: ast.Call) -> bool:
    return method_name(call) == "__init__" and is_super(receiver(call))


def unpacked_options(call: ast.Call, name: str) -> Iterator[tuple[ast.expr, ast.expr]]:
    """Each `**options` of the call that is seen to hold `name`, with the value that it holds."""
    for options in unpacked_dicts(call):
        yield from ((options, held) for held in _among_own_keywords(options, name))
        for made, path in producers(options):
            if made and not path and _is_ever_stored(project_of(call), name):
                yield from ((options, held) for held in _stored_under(made, name))
            if not path and (held := written_entries(made).get(name)):
                yield options, held


@memo
def _is_ever_stored(project: Project, key: str) -> bool:
    return any(project.matching(key, rf"""{key}['"]\s*\]\s*=""".encode()))


def _stored_under(made: ast.AST, name: str) -> Iterator[ast.expr]:
    for use in consumers(made):
        place = parent(use)
        statement = parent(place)
        is_entry = isinstance(place, ast.Subscript) and literal(place.slice) == name
        if is_entry and isinstance(statement, ast.Assign) and place in statement.targets:
            yield statement.value


def _among_own_keywords(options: ast.expr, name: str) -> Iterator[ast.expr]:
    """What callers pass under the name, if `options` is their function's `**kwargs`."""
    function = enclosing_def(options)
    if function and function.args.kwarg and options in readers(function.args.kwarg):
        passed = (argument(site.call, None, name) for site in callers(function).sites)
        yield from filter(None, passed)
