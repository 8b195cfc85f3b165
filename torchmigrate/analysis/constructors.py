"""The calls that give a library's function or class its arguments, by whatever route."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from torchmigrate.analysis.calls import calls_through, constructions
from torchmigrate.analysis.classes import find_method, own_members, project_lineage, subclasses
from torchmigrate.analysis.flow import producers
from torchmigrate.analysis.names import qualified_name
from torchmigrate.analysis.syntax import (
    argument,
    call_given,
    call_of,
    calls_under,
    is_super,
    literal,
    method_called_on,
    method_name,
    parent,
    receiver,
)
from torchmigrate.analysis.values import library_name


class Construction(NamedTuple):
    """`skipped` leading arguments, such as an explicit `self`, are not the constructor's own."""

    call: ast.Call
    skipped: int = 0


def calls_of(function: ast.expr) -> Iterator[ast.Call]:
    """The calls that can mean no other library function: direct, by an alias or by `partial`."""
    if call := call_of(function) or _partial_of(function):
        yield call
    else:
        name = qualified_name(function)
        yield from (call for call in calls_through(function) if library_name(call.func) == name)


def given(call: ast.Call, index: int | None, name: str) -> ast.expr | None:
    """An argument of one of those calls."""
    is_partial = qualified_name(call.func) == "functools.partial"
    return argument(call, index if index is None else index + is_partial, name)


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
        if initialiser := find_method(cls, "__init__"):
            yield from filter(_is_super_init, calls_under(initialiser))
        else:
            yield from filter(None, constructions(cls))


def _is_super_init(call: ast.Call) -> bool:
    return method_name(call) == "__init__" and is_super(receiver(call))


def unpacked_options(call: ast.Call, name: str) -> Iterator[tuple[ast.expr, ast.expr]]:
    """Each `**options` of the call that is seen to hold `name`, with the value that it holds."""
    for options in (given.value for given in call.keywords if given.arg is None):
        for made, path in producers(options):
            if isinstance(made, ast.Dict) and not path:
                entries = zip(made.keys, made.values, strict=True)
                yield from ((options, value) for key, value in entries if literal(key) == name)
            elif isinstance(made, ast.Call) and qualified_name(made.func) == "builtins.dict":
                yield from ((options, given.value) for given in made.keywords if given.arg == name)
