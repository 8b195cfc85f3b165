"""Rewrites library names that moved or went, from a table.

A row leads to a dotted name, to which imports are redirected, so the file's own names stay; or
to code that takes the place of each use. A module's row covers everything inside it.
"""

import ast
from collections.abc import Callable, Mapping
from typing import NamedTuple

from torchmigrate.analysis.conditions import attempts_around
from torchmigrate.analysis.names import imported_name, qualified_name
from torchmigrate.analysis.readers import is_reexported, is_taken, readers
from torchmigrate.analysis.release_guards import is_for_other_releases
from torchmigrate.analysis.scopes import definitions
from torchmigrate.analysis.syntax import parent, source_of
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.rewriting import (
    Code,
    Edit,
    Helper,
    insert_after,
    remove_import,
    rename_reference,
    replace,
    replace_statement,
)
from torchmigrate.rewriting.edit import Layer
from torchmigrate.sources.index import bound_name

Successor = str | Code | Helper


class Moves(NamedTuple):
    """`emptied` are modules that are gone and whose members have rows of their own.

    `needless` are decorators that can simply go. `skip` tells code that must stay as it is.
    """

    codemod: Codemod
    rows: Mapping[str, Successor]
    emptied: tuple[str, ...] = ()
    needless: tuple[str, ...] = ()
    message: str = "`{}` was removed"
    skip: Callable[[ast.AST], bool] = is_for_other_releases

    def subscribe(self) -> None:
        self.codemod.on_reference(*self.rows)(self._reference)
        outermost = [name for name in self.rows if not name.startswith(self.emptied)]
        self.codemod.on_import(*outermost, *self.emptied)(self._import)

    def _fix(self, at: ast.AST, old: str, *edits: Edit) -> Outcomes:
        if not self._stays(at):
            yield Fix(at, self.message.format(old), *edits)

    def _stays(self, at: ast.AST) -> bool:
        return self.skip(at) and not self._has_no_way_out(at)

    def _has_no_way_out(self, at: ast.AST) -> bool:
        """Whether it is an import that is tried, and every fallback imports what is gone too."""
        return isinstance(at, ast.alias) and any(
            part in attempt.body and attempt.handlers and all(map(self._fails, attempt.handlers))
            for attempt, part in attempts_around(at)
        )

    def _fails(self, handler: ast.ExceptHandler) -> bool:
        imports = [each for each in handler.body if isinstance(each, ast.Import | ast.ImportFrom)]
        return any(imported_name(alias) in self.rows for each in imports for alias in each.names)

    def _successor(self, old: str) -> Successor | None:
        owner = old
        while owner and owner not in self.rows:
            owner = owner.rpartition(".")[0]
        new = self.rows.get(owner)
        if isinstance(new, str):
            return new + old.removeprefix(owner)
        return new if owner == old else None

    def _reference(self, node: ast.Name | ast.Attribute) -> Outcomes:
        old = str(qualified_name(node))
        new = self.rows[old]
        if self._is_mended_at_import(node, new):
            return
        if old in self.needless and node in getattr(parent(node), "decorator_list", ()):
            edit = _drop_decorator(node)
        elif not isinstance(new, str):
            edit = replace(node, "{new}", new=new)
        elif old.rpartition(".")[0] == new.rpartition(".")[0]:
            edit = rename_reference(node, new)
        else:
            edit = replace(node, f"${new}")
        yield from self._fix(node, old, edit)

    def _is_mended_at_import(self, node: ast.Name | ast.Attribute, new: Successor) -> bool:
        if isinstance(node, ast.Attribute):
            return qualified_name(node.value) is None
        aliases = [each for each in definitions(node) if isinstance(each, ast.alias)]
        if not aliases:
            stars = source_of(node).index.declarations.get("*", ())
            modules = {imported_name(star)[:-2] for star in stars if isinstance(star, ast.alias)}
            return str(qualified_name(node)).rpartition(".")[0] not in modules
        return isinstance(new, str) or not all(map(self._is_dropped, aliases))

    def _is_dropped(self, alias: ast.alias) -> bool:
        """Whether the import goes, so that each of its uses must be replaced."""
        is_direct = imported_name(alias) in self.rows
        return is_direct and not is_reexported(alias) and not self._stays(alias)

    def _import(self, alias: ast.alias) -> Outcomes:
        old, name = imported_name(alias), bound_name(alias)
        new = self._successor(old)
        if name != alias.name and not alias.asname:
            yield from self._fix(alias, old, *drop_import(alias))
        elif isinstance(new, str):
            yield from self._fix(alias, old, *_in_place_of(alias, Code(_import(new, name))))
        elif new and is_reexported(alias):
            yield from self._fix(alias, old, *_in_place_of(alias, Code(f"{name} = {{it}}", it=new)))
        elif new or old.removesuffix(".*") in self.emptied:
            yield from self._fix(alias, old, remove_import(alias))


def drop_import(alias: ast.alias) -> list[Edit]:
    """`import torch.gone` may be what gives the file the name `torch`."""
    name = bound_name(alias)
    is_only_binding = len(source_of(alias).index.declarations[name]) == 1
    if name != alias.name and not alias.asname and is_only_binding and readers(alias):
        return _in_place_of(alias, Code(f"import {name}"))
    return [remove_import(alias)]


def unused_import(alias: ast.alias, message: str) -> Outcomes:
    """For a removed name whose uses are rewritten one by one, and which may have none."""
    if not is_taken(alias) and not is_for_other_releases(alias):
        yield Fix(alias, message, remove_import(alias))


def _in_place_of(alias: ast.alias, code: Code) -> list[Edit]:
    statement = parent(alias)
    assert isinstance(statement, ast.Import | ast.ImportFrom)
    if len(statement.names) == 1:
        return [replace_statement(statement, code)]
    return [remove_import(alias), insert_after(statement, code)]


def _drop_decorator(decorator: ast.expr) -> Edit:
    source = source_of(decorator)
    start, end = source.span(decorator)
    following = len(source.text) - len(source.text[end:].lstrip())
    sign = source.text.rindex("@", 0, start)
    return Edit(source, decorator, sign, following, Layer.REPLACE_EXPRESSION, lambda _: "")


def _import(dotted: str, name: str) -> str:
    module, _, last = dotted.rpartition(".")
    renamed = "" if last == name else f" as {name}"
    return f"from {module} import {last}{renamed}" if module else f"import {last}{renamed}"
