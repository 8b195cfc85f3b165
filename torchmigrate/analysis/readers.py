"""Where a binding is read, in its own file and in those that import it."""

import ast
from collections.abc import Sequence

from torchmigrate.analysis.import_text import imported_words
from torchmigrate.analysis.memo import memo
from torchmigrate.analysis.modules import Module, imported_from
from torchmigrate.analysis.names import Referent, imported_name, name_of, public_names, referents
from torchmigrate.analysis.scopes import (
    local_readers,
    owning_scope,
)
from torchmigrate.analysis.syntax import (
    is_read,
    project_of,
    source_of,
)
from torchmigrate.sources.index import bound_name
from torchmigrate.sources.project import Project, parsed
from torchmigrate.sources.source import Source
from torchmigrate.sources.words import Role


@memo
def readers(binding: ast.AST) -> Sequence[ast.Name | ast.Attribute]:
    """Every name and module attribute, in any file, that can hold a binding's value."""
    if not _is_importable(binding):
        return near_readers(binding)
    far = (read for district in other_districts(binding) for read in _reads_in(district, binding))
    return [*near_readers(binding), *far]


@memo
def near_readers(binding: ast.AST) -> Sequence[ast.Name | ast.Attribute]:
    """Those in its own district, which is as far as values are followed."""
    imported = _reads_in(source_of(binding).district, binding) if _is_importable(binding) else ()
    return [*local_readers(binding, name_of(binding)), *imported]


@memo
def other_districts(binding: ast.AST) -> list[str]:
    """Those that may read a binding, beside its own."""
    home = source_of(binding)
    if not home.project.is_divided or not _is_importable(binding):
        return []
    importers = _importing(home.project, name_of(binding))
    return sorted(home.project.far_from(home, importers))


def _is_importable(binding: ast.AST) -> bool:
    home = source_of(binding)
    return type(owning_scope(name_of(binding), binding)) is ast.Module and not home.is_notebook


def _reads_in(district: str, binding: ast.AST) -> Sequence[ast.Name | ast.Attribute]:
    return _imported_reads(project_of(binding), name_of(binding), district).get(binding, ())


@memo
def _importing(project: Project, name: str) -> list[Source]:
    """The sources, not yet parsed, that may get this name from a module."""
    dotted = {source for source, _ in project.containing(name, Role.ATTRIBUTE)}
    return [
        source
        for source, code in project.containing(name)
        if source in dotted or not imported_words(code).isdisjoint((name.encode(), b"*"))
    ]


@memo
def _imported_reads(
    project: Project, name: str, district: str
) -> dict[Referent, list[ast.Name | ast.Attribute]]:
    found: dict[Referent, list[ast.Name | ast.Attribute]] = {}
    for source in parsed(_importing(project, name), district):
        index = source.index
        may_import = "*" in index.declarations or name in index.renamed_imports
        may_import = may_import or ast.alias in map(type, index.declarations.get(name, ()))
        for node in index.mentions(name) if may_import else index.attributes.get(name, ()):
            for referent in referents(node) if is_read(node) else ():
                if isinstance(referent, ast.AST) and source_of(referent) is not source:
                    found.setdefault(referent, []).append(node)
    return found


def is_reexported(alias: ast.alias) -> bool:
    """Whether other code may get this import's name from the file that holds it."""
    name, home = bound_name(alias), source_of(alias)
    if owning_scope(name, alias) is not home.tree:
        return False
    if home.path.endswith("__init__.py") or name in (public_names(home) or ()):
        return True
    stem = home.path.removesuffix(".py").rpartition("/")[2]
    return any(_takes(other, home, name) for other in home.project.mentioning(stem))


def _takes(source: Source, home: Source, name: str) -> bool:
    for statement in source.index.of_type(ast.ImportFrom):
        if any(alias.name in (name, "*") for alias in statement.names):
            owner = imported_from(statement)
            if isinstance(owner, Module) and owner.source is home:
                return True
    return any(
        isinstance(owner, Module) and owner.source is home
        for attribute in source.index.attributes.get(name, ())
        for owner in referents(attribute.value)
    )


def is_taken(alias: ast.alias) -> bool:
    """Whether this file, or another that gets the name from it, uses what the import binds."""
    return bool(readers(alias)) or is_taken_elsewhere(alias)


def is_taken_elsewhere(alias: ast.alias) -> bool:
    home, name = source_of(alias), bound_name(alias)
    others = [source for source in home.project.mentioning(name) if source is not home]
    return any(_imports_second_hand(other, name) for other in others) and is_reexported(alias)


def _imports_second_hand(source: Source, name: str) -> bool:
    direct = [each for each in source.index.declarations.get(name, ()) if type(each) is ast.alias]
    return not direct or not all(imported_name(each).startswith("torch") for each in direct)
