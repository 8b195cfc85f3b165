"""Spelling out an argument whose default has changed."""

import ast
from collections.abc import Iterator

from torchmigrate.analysis.calls import calls_through
from torchmigrate.analysis.names import qualified_name
from torchmigrate.analysis.release_guards import is_guarded
from torchmigrate.analysis.syntax import argument, call_given, call_of, unpacks_arguments
from torchmigrate.analysis.values import library_name
from torchmigrate.engine.codemod import Fix, Outcomes, Report
from torchmigrate.rewriting import Edit, change_call
from torchmigrate.rewriting.templates import Filling


def calls_of(function: ast.expr) -> Iterator[ast.Call]:
    """The calls that give a library's function its arguments: by an alias or `partial` too."""
    holder = call_given(function)
    if call := call_of(function):
        yield call
    elif holder and qualified_name(holder.func) == "functools.partial":
        yield holder
    else:
        name = qualified_name(function)
        yield from (call for call in calls_through(function) if library_name(call.func) == name)


def given(call: ast.Call, index: int | None, name: str) -> ast.expr | None:
    """An argument of one of those calls."""
    is_partial = qualified_name(call.func) == "functools.partial"
    return argument(call, index if index is None else index + is_partial, name)


def spell_out(
    call: ast.Call, index: int | None, name: str, old: Filling, message: str, *also: Edit
) -> Outcomes:
    """Pass the old default. `index` is None for a parameter that old releases did not have."""
    if given(call, index, name) or is_guarded(call):
        return
    if index is not None and unpacks_arguments(call):
        yield Report(call, message, f"pass the old `{name}`, unless the unpacked arguments hold it")
    else:
        yield Fix(call, message, change_call(call, keywords={name: old}), *also)
