"""Arithmetic on every entry of a `state_dict`, which holds the batch norms' integer counters."""

import ast
from itertools import groupby

from torchmigrate.analysis.conditions import conditions_around
from torchmigrate.analysis.flow import producers
from torchmigrate.analysis.library.tables import words
from torchmigrate.analysis.memo import recursive
from torchmigrate.analysis.syntax import (
    block_of,
    is_repeatable,
    method_name,
    project_of,
    receiver,
    source_of,
    text_of,
)
from torchmigrate.rewriting import Edit, wrap_in

_HAVE_COUNTERS = words("BatchNorm1d BatchNorm2d BatchNorm3d torchvision")
_TELL_THEM_APART = words("floating type dim shape size num_batches weight bias running")


def skipping_counters(update: ast.stmt, entry: ast.expr) -> Edit | None:
    """Guards the update, and those of the same entry beside it."""
    if not source_of(update).has_text("state_dict") or not is_repeatable(entry):
        return None
    if not _updates(update, entry) or not any(map(project_of(update).mentions, _HAVE_COUNTERS)):
        return None
    tests = (text_of(test) for test, _ in conditions_around(update))
    if any(word in test for test in tests for word in _TELL_THEM_APART) or not _is_any_entry(entry):
        return None
    runs = (list(run) for _, run in groupby(block_of(update), lambda it: _updates(it, entry)))
    run = next(run for run in runs if update in run)
    return wrap_in(run, "if {entry}.is_floating_point():", entry=text_of(entry))


def _updates(statement: ast.stmt, entry: ast.expr) -> bool:
    starts = (f"{text_of(entry)}{following}" for following in ". ")
    is_update = isinstance(statement, ast.Expr | ast.AugAssign)
    return is_update and text_of(statement).startswith(tuple(starts))


def _is_any_entry(entry: ast.expr) -> bool:
    if isinstance(entry, ast.Subscript):
        tables = producers(entry.value) if isinstance(entry.slice, ast.Name) else ()
        return any(_is_state(made) and not path for made, path in tables)
    if isinstance(entry, ast.Attribute) and entry.attr == "data":
        return _is_any_entry(entry.value)
    return any(path[:1] == (None,) and _is_state(made) for made, path in producers(entry))


@recursive(empty=False, too_deep=False)
def _is_state(made: ast.AST | None) -> bool:
    if isinstance(made, ast.Call) and method_name(made) in ("values", "items"):
        return any(_is_state(whole) for whole, _ in producers(receiver(made)))
    return method_name(made) == "state_dict"
