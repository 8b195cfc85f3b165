"""The imports of THNN, what uses them, and how one is removed."""

import ast
from collections.abc import Iterable, Iterator

from torchmigrate.analysis.conditions import recovers_from
from torchmigrate.analysis.names import imported_name, qualified_name
from torchmigrate.analysis.readers import is_reexported, readers
from torchmigrate.analysis.release_guards import is_for_other_releases
from torchmigrate.analysis.scopes import visible_bindings
from torchmigrate.analysis.syntax import (
    Def,
    is_read,
    last_name,
    parent,
    source_of,
)
from torchmigrate.rewriting import Edit, delete, remove_import, replace_statement
from torchmigrate.sources.project import Project

MODULES = ("torch._thnn", "torch.nn.backends.thnn", "torch.nn._functions.thnn")


def is_within(name: str | None, modules: Iterable[str]) -> bool:
    return any(f"{name}.".startswith(f"{module}.") for module in modules)


def imports_of(project: Project, modules: Iterable[str]) -> Iterator[ast.alias]:
    """Not those that a check of the release keeps from running."""
    for source in dict.fromkeys([*project.mentioning("thnn"), *project.mentioning("_thnn")]):
        for alias in source.index.of_type(ast.alias):
            if is_within(imported_name(alias), modules) and (
                _attempt_of(alias) or not is_for_other_releases(alias)
            ):
                yield alias


def _attempt_of(alias: ast.alias) -> ast.Try | None:
    attempt = parent(parent(alias))
    return attempt if isinstance(attempt, ast.Try) and parent(alias) in attempt.body else None


def is_optional(alias: ast.alias) -> bool:
    """Whether the code goes on if the import fails."""
    attempt = _attempt_of(alias)
    return attempt is not None and any(map(recovers_from, attempt.handlers))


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
    longest = [_longest_name(node) for node in found]
    known = [use for use in longest if is_within(qualified_name(use), [_module_of(alias)])]
    # A name that a handler binds too has no one meaning.
    return known or (longest if alias.name != "*" and _is_rebound(alias) else [])


def _is_rebound(alias: ast.alias) -> bool:
    attempt = _attempt_of(alias)
    handled = (node for each in (attempt.handlers if attempt else ()) for node in ast.walk(each))
    return (alias.asname or alias.name) in map(last_name, handled)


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
    statement, attempt = parent(alias), _attempt_of(alias)
    if attempt and _only_tries(attempt, alias):
        return delete(attempt)
    if isinstance(statement, ast.Import) and not alias.asname and _alone_binds_torch(alias):
        names = ["torch" if each is alias else ast.unparse(each) for each in statement.names]
        return replace_statement(statement, "import {names}", names=names)
    return remove_import(alias)


def _only_tries(attempt: ast.Try, alias: ast.alias) -> bool:
    """Whether the whole statement does nothing but bind the import's name, or give up."""
    nodes = [node for node in ast.walk(attempt) if node is not alias]
    stored = {node.id for node in nodes if isinstance(node, ast.Name) and not is_read(node)}
    is_alone = len(attempt.body) == 1 and ast.alias not in map(type, nodes)
    has_more = (
        attempt.orelse or attempt.finalbody or any(isinstance(n, Def | ast.ClassDef) for n in nodes)
    )
    return is_alone and not has_more and stored <= {alias.asname or alias.name}


def _alone_binds_torch(alias: ast.alias) -> bool:
    others = [
        binding
        for binding in visible_bindings("torch", alias)
        if isinstance(binding, ast.alias) and not is_within(binding.name, MODULES)
    ]
    first_use = min((use.lineno for use in readers(alias)), default=None)
    return first_use is not None and all(other.lineno > first_use for other in others)


def decides_more(alias: ast.alias) -> bool:
    """Whether its failure also sets a flag or picks a fallback, which must stay as they are."""
    attempt = _attempt_of(alias)
    return attempt is not None and is_optional(alias) and not _only_tries(attempt, alias)
