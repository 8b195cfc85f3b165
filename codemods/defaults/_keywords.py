"""Spelling out an argument whose default has changed."""

import ast

from torchmigrate.analysis.constructors import given
from torchmigrate.analysis.instances import object_uses
from torchmigrate.analysis.names import qualified_name
from torchmigrate.analysis.release_guards import is_guarded
from torchmigrate.analysis.syntax import call_given, call_of, parent, unpacks_arguments
from torchmigrate.analysis.values import library_name
from torchmigrate.engine.codemod import Fix, Outcomes, Report
from torchmigrate.rewriting import Edit, change_call
from torchmigrate.rewriting.templates import Filling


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


def has_unseen_calls(function: ast.expr) -> bool:
    """Whether it is handed to `map` or the like, or is called where others can be too."""
    if call_of(function) or isinstance(parent(function), ast.Attribute | ast.ClassDef):
        return False
    uses, name = object_uses(function), qualified_name(function)
    takers = {qualified_name(call.func) for use in uses if use and (call := call_given(use))}
    calls = [call for use in uses if use and (call := call_of(use))]
    if takers & {"functools.partial", "builtins.isinstance", "builtins.issubclass"}:
        return False
    is_handed_on = None in uses or not takers.isdisjoint(("builtins.map", "builtins.staticmethod"))
    return is_handed_on or any(library_name(call.func) != name for call in calls)
