"""Removes the backend lookups and imports that rewritten calls leave without a use."""

import ast
from collections.abc import Iterable, Sequence

from torchmigrate.analysis.calls import sites
from torchmigrate.analysis.containers import first_holders
from torchmigrate.analysis.flow import consumers, reads_of
from torchmigrate.analysis.names import imported_name
from torchmigrate.analysis.syntax import (
    ancestors,
    call_given,
    call_of,
    parent,
)
from torchmigrate.engine.codemod import Fix, Outcomes, Report
from torchmigrate.rewriting import delete, replace
from torchmigrate.sources.project import Project

from ._imports import decides_more, imports_of, is_optional, spelled_out, uses_of, without_import

REMEDY = "compute the same with torch.nn.functional, forward and backward"
_MESSAGE = "PyTorch 1.3 removed the THNN backend"


def _is_looked_into(use: ast.AST) -> bool:
    return isinstance(parent(use), ast.Attribute | ast.Subscript) or call_of(use) is not None


class Leftovers:
    """`gone` holds the expressions that the rewritten calls no longer contain."""

    def __init__(self, gone: Iterable[ast.AST], reported: Iterable[ast.AST]) -> None:
        self._gone = set(gone)
        self._reported = set(reported)
        self._outcomes: dict[ast.AST, Fix | Report] = {}
        self._dead: dict[ast.AST, bool] = {}

    def clear(self, project: Project, modules: Sequence[str]) -> Outcomes:
        for use in spelled_out(project, modules):
            self._is_dead(use)
        for alias in imports_of(project, modules):
            uses = uses_of(alias)
            if is_optional(alias):
                # The code has its own way to do without, and tests the name to choose it.
                self._reported.update(use for use in uses if not _is_looked_into(use))
            verdicts = [self._is_dead(use) for use in uses]
            if verdicts and all(verdicts) and not decides_more(alias):
                yield Fix(alias, f"`{imported_name(alias)}` is gone", without_import(alias))
        yield from self._outcomes.values()

    def _is_dead(self, use: ast.AST) -> bool:
        """Whether a backend, or something read from it, serves only rewritten calls."""
        if use not in self._dead:
            self._dead[use] = True  # Ends a circle of assignments.
            self._dead[use] = self._judge(use)
        return self._dead[use]

    def _judge(self, use: ast.AST) -> bool:
        around, above = [use, *ancestors(use)], parent(use)
        if not self._gone.isdisjoint(around):
            return True
        if not self._reported.isdisjoint(around):
            return False
        if isinstance(above, ast.Attribute | ast.Subscript) and above.value is use:
            return self._is_dead(above)
        if check := _lookup_on_first_use(use):
            self._outcomes[use] = Fix(use, _MESSAGE, delete(check))
            return True
        if targets := _targets(use):
            later = [read for target in targets for read in reads_of(target)]
        elif not (later := _receivers(use)):
            self._outcomes[use] = Report(use, _MESSAGE, REMEDY)
            return False
        verdicts = [self._is_dead(each) for each in later]
        if all(verdicts) and isinstance(use, ast.expr):
            # One that is handed on becomes None, so that calls and tuples keep their shape.
            edit = delete(above) if isinstance(above, ast.Assign) else replace(use, "None")
            self._outcomes[use] = Fix(use, _MESSAGE, edit)
        return all(verdicts)


def _lookup_on_first_use(read: ast.AST) -> ast.If | None:
    """`if backend is None: backend = ...`, where this is the read that it tests."""
    check = parent(parent(read))
    if not isinstance(check, ast.If) or check.orelse or len(check.body) > 1:
        return None
    name = ast.unparse(read)
    sets_it = ast.unparse(check.body[0]).startswith(f"{name} = ")
    return check if sets_it and ast.unparse(check.test) == f"{name} is None" else None


def _targets(value: ast.AST) -> list[ast.expr]:
    """The variables and attributes that a value is assigned to."""
    return [
        target for target in first_holders(value) if isinstance(target, ast.Name | ast.Attribute)
    ]


def _receivers(use: ast.AST) -> list[ast.AST]:
    """Where the project's own functions and tuples take a value."""
    call = call_given(use)
    if call_of(use) or (call and not sites(call)):
        return []
    return consumers(use)[1:]
