"""Removes the backend lookups and imports that rewritten calls leave without a use."""

import ast
from collections.abc import Iterable, Iterator, Sequence

from torchmigrate.analysis.calls import sites
from torchmigrate.analysis.flow import consumers, reads_of
from torchmigrate.analysis.names import imported_name, is_reexported, qualified_name, readers
from torchmigrate.analysis.release_guards import is_for_other_releases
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
            if is_within(imported_name(alias), modules) and not _is_optional(alias):
                yield alias


def _is_optional(alias: ast.alias) -> bool:
    statement = parent(alias)
    is_tried = isinstance(attempt := parent(statement), ast.Try) and statement in attempt.body
    return is_tried or is_for_other_releases(alias)


def spelled_out(project: Project, modules: Iterable[str]) -> Iterator[ast.expr]:
    """Uses such as `torch._thnn.type2backend`, which needed no import of their own."""
    for word in ("thnn", "_thnn"):
        for attribute in project.attributes_named(word):
            if is_within(qualified_name(attribute), modules) and not is_for_other_releases(
                attribute
            ):
                yield _longest_name(attribute)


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

    def clear(self, project: Project, modules: Sequence[str]) -> Outcomes:
        for use in spelled_out(project, modules):
            self._is_dead(use)
        for alias in imports_of(project, modules):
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
        if targets := _targets(use):
            later = [read for target in targets for read in _reads(target)]
        elif not (later := _receivers(use)):
            self._outcomes[use] = Report(use, _MESSAGE, REMEDY)
            return False
        verdicts = [self._is_dead(each) for each in later]
        if all(verdicts) and isinstance(use, ast.expr):
            # One that is handed on becomes None, so that calls and tuples keep their shape.
            edit = delete(above) if isinstance(above, ast.Assign) else replace(use, "None")
            self._outcomes[use] = Fix(use, _MESSAGE, edit)
        return all(verdicts)


def _targets(value: ast.AST) -> list[ast.expr]:
    """The variables and attributes that a value is assigned to."""
    above = parent(value)
    found = above.targets if isinstance(above, ast.Assign) else []
    if isinstance(above, ast.Tuple) and isinstance(assignment := parent(above), ast.Assign):
        pairs = zip(above.elts, getattr(assignment.targets[0], "elts", ()), strict=False)
        found = [target for element, target in pairs if element is value]
    return [target for target in found if isinstance(target, ast.Name | ast.Attribute)]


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
