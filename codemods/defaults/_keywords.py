"""Spelling out an argument whose default has changed."""

import ast

from torchmigrate.analysis.constructors import given
from torchmigrate.analysis.release_guards import is_guarded
from torchmigrate.analysis.syntax import unpacks_arguments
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
