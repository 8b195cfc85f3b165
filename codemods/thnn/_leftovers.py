"""Removes the backend lookups and imports that rewritten calls leave without a use."""

import ast
from collections.abc import Iterable, Iterator

from torchmigrate.analysis.calls import sites
from torchmigrate.analysis.flow import consumers, reads_of
from torchmigrate.analysis.names import imported_name, is_reexported, qualified_name, readers
from torchmigrate.analysis.scopes import visible_bindings
from torchmigrate.analysis.syntax import (
    ancestors,
    call_given,
    call_of,
    enclosing,
    is_inside,
    is_read,
    parent,
    source_of,
)
from torchmigrate.engine.codemod import Fix, Outcomes, Report
from torchmigrate.rewriting import Edit, delete, remove_import, replace, replace_statement
from torchmigrate.sources.project import Project

MODULES = ("torch._thnn", "torch.nn.backends.thnn", "torch.nn._functions.thnn")
REMEDY = "compute the same with torch.nn.functional, forward and backward"
_MESSAGE = "PyTorch 1.3 removed the THNN backend"


def is_within(name: str | None, modules: Iterable[str]) -> bool:
    return any(f"{name}.".startswith(f"{module}.") for module in modules)


def imports_of(project: Project, modules: Iterable[str]) -> Iterator[ast.alias]:
    """Those that run unguarded: code that tries the import has its own way to do without."""
    for source in dict.fromkeys(project.mentioning("thnn") + project.mentioning("_thnn")):
        for alias in source.index.of_type(ast.alias):
            if is_within(imported_name(alias), modules) and not _is_tried(parent(alias)):
                yield alias


def _is_tried(statement: ast.AST) -> bool:
    return isinstance(attempt := parent(statement), ast.Try) and statement in attempt.body


def uses_of(alias: ast.alias) -> list[ast.expr]:
    """The longest dotted names that reach THNN through an import, in any file."""
    home = source_of(alias)
    if alias.name == "*":
        found: list[ast.expr] = [name for name in home.index.of_type(ast.Name) if is_read(name)]
    else:
        found = [*readers(alias), *_uses_elsewhere(alias)]
    longest = map(_longest_name, found)
    return [use for use in longest if is_within(qualified_name(use), [_module_of(alias)])]


def _uses_elsewhere(alias: ast.alias) -> Iterator[ast.expr]:
    home, word = source_of(alias), alias.asname or alias.name
    for source in home.project.mentioning(word) if is_reexported(alias) else ():
        if source is not home:
            yield from filter(is_read, source.index.mentions(word))


def _module_of(alias: ast.alias) -> str:
    return next(module for module in MODULES if is_within(imported_name(alias), [module]))


def _longest_name(node: ast.expr) -> ast.expr:
    while isinstance(above := parent(node), ast.Attribute) and not _is_object(node):
        node = above
    return node


def _is_object(node: ast.expr) -> bool:
    """Whether a dotted name has reached a Function or the registry, and so left the modules."""
    name = (qualified_name(node) or "").rpartition(".")[2]
    return name == "backend" or name[:1].isupper()


def without_import(alias: ast.alias) -> Edit:
    """`import torch._thnn` also binds `torch`, which the file may have no other way."""
    statement = parent(alias)
    if isinstance(statement, ast.Import) and not alias.asname and _alone_binds_torch(alias):
        names = ["torch" if each is alias else ast.unparse(each) for each in statement.names]
        return replace_statement(statement, "import {names}", names=names)
    return remove_import(alias)


def _alone_binds_torch(alias: ast.alias) -> bool:
    others = [
        binding
        for binding in visible_bindings("torch", alias)
        if isinstance(binding, ast.alias) and not is_within(binding.name, MODULES)
    ]
    first_use = min((use.lineno for use in readers(alias)), default=None)
    return first_use is not None and all(other.lineno > first_use for other in others)


class Leftovers:
    """`gone` holds the expressions that the rewritten calls no longer contain."""

    def __init__(self, gone: Iterable[ast.AST], reported: Iterable[ast.AST]) -> None:
        self._gone = set(gone)
        self._reported = set(reported)
        self._outcomes: dict[ast.AST, Fix | Report] = {}
        self._dead: dict[ast.AST, bool] = {}

    def clear(self, imports: Iterable[ast.alias]) -> Outcomes:
        for alias in imports:
            verdicts = [self._is_dead(use) for use in uses_of(alias)]
            if verdicts and all(verdicts):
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
        if isinstance(above, ast.Assign) and isinstance(above.targets[0], ast.Name | ast.Attribute):
            later = [read for target in above.targets for read in _reads(target)]
        elif not (later := _receivers(use)):
            self._outcomes[use] = Report(use, _MESSAGE, REMEDY)
            return False
        verdicts = [self._is_dead(each) for each in later]
        if all(verdicts) and isinstance(use, ast.expr):
            self._remove(use, later)
        return all(verdicts)

    def _remove(self, use: ast.expr, later: list[ast.AST]) -> None:
        """A backend that is still handed to a function becomes None, so that calls keep fitting."""
        above = parent(use)
        is_handed_on = any(
            _receivers(read) for read in later if not isinstance(parent(read), ast.Assign)
        )
        if isinstance(above, ast.Assign) and not is_handed_on:
            self._outcomes[use] = Fix(use, _MESSAGE, delete(above))
        elif not isinstance(use, ast.Name) or qualified_name(use):
            self._outcomes[use] = Fix(use, _MESSAGE, replace(use, "None"))


def _receivers(use: ast.AST) -> list[ast.AST]:
    """Where the project's own functions and tuples take a value."""
    call = call_given(use)
    if call_of(use) or (call and not sites(call)):
        return []
    return consumers(use)[1:]


def _reads(target: ast.expr) -> list[ast.AST]:
    """A Function's `ctx` is one object in `forward` and `backward`, which no call shows."""
    found = [*reads_of(target)]
    if isinstance(target, ast.Attribute):
        scope = enclosing(target, ast.ClassDef) or source_of(target).tree
        namesakes = source_of(target).index.attributes[target.attr]
        found += [node for node in namesakes if is_read(node) and is_inside(node, scope)]
    return found
