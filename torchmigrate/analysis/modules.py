"""Which file or folder of the project an import means."""

import ast
import posixpath
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from torchmigrate.analysis.dialect import is_python_2
from torchmigrate.analysis.memo import memo
from torchmigrate.analysis.syntax import source_of
from torchmigrate.sources.project import Project
from torchmigrate.sources.source import Source

LIBRARIES = {"torch", "torchvision", "numpy", "scipy", *sys.stdlib_module_names}


@dataclass(frozen=True)
class Module:
    """A module or package of the project. `stem` is its path without `.py`."""

    project: Project
    stem: str

    @cached_property
    def file(self) -> Source | None:
        """Not yet parsed."""
        sources = self.project.sources
        found = sources.get(posixpath.join(self.stem, "__init__.py"))
        return found or sources.get(f"{self.stem}.py")

    @cached_property
    def source(self) -> Source | None:
        return None if self.file is None or self.file.problem else self.file

    def child(self, dotted: str) -> "Module | None":
        return module_in(self.project, self.stem, dotted)


@memo
def _stems(project: Project) -> dict[str, set[str]]:
    """Every importable path, by its last part."""
    found: dict[str, set[str]] = {}
    for path in project.sources:
        stem = path.removesuffix(".py") if path.endswith(".py") else ""
        while stem and stem not in found.setdefault(posixpath.basename(stem), set()):
            found[posixpath.basename(stem)].add(stem)
            stem = posixpath.dirname(stem)
    return found


@memo
def module_in(project: Project, folder: str, dotted: str) -> Module | None:
    stem = posixpath.join(folder, dotted.replace(".", "/"))
    exists = stem in _stems(project).get(posixpath.basename(stem), ())
    return Module(project, stem) if exists else None


@memo
def is_package(project: Project, folder: str) -> bool:
    return posixpath.join(folder, "__init__.py") in project.sources


def folders_above(source: Source) -> list[str]:
    """From the file's own folder up to the project's root, which is the empty string."""
    folders = [source.folder]
    while folders[-1]:
        folders.append(posixpath.dirname(folders[-1]))
    return folders


@memo
def import_root(source: Source, dotted: str) -> str | None:
    """The folder that must be on `sys.path` for this file's absolute import to be the project's."""
    project, top = source.project, dotted.partition(".")[0]
    if top not in _stems(project):
        return None
    own_stem = source.path.removesuffix(".py")
    if top in LIBRARIES:
        shadowed = f"{top}.py" in project.sources and top != own_stem
        return "" if shadowed and not source.folder else None
    folders = folders_above(source)
    roots = [
        folder
        for folder in folders
        if (found := module_in(project, folder, dotted)) and found.stem != own_stem
    ]
    if len(roots) > 1 and not source.is_script and not is_python_2(source):
        # Python 3 looks beside a package's module only if that folder was put on the path.
        roots.sort(key=lambda folder: bool(folder) and is_package(project, folder))
    if roots:
        return roots[0]
    # Installed from `src`, or reached through `sys.path.append`.
    others = {posixpath.dirname(stem) for stem in _stems(project).get(top, ())} - {*folders}
    holders = [
        folder
        for folder in others
        if not is_package(project, folder) and module_in(project, folder, dotted)
    ]
    return holders[0] if len(holders) == 1 else None


def absolute_module(source: Source, dotted: str) -> Module | str:
    """The project's module, or else the dotted name of a library's."""
    root = import_root(source, dotted)
    return (root is not None and module_in(source.project, root, dotted)) or dotted


@memo
def imported_from(statement: ast.ImportFrom) -> Module | str | None:
    source = source_of(statement)
    if not statement.level:
        return absolute_module(source, statement.module or "")
    folders = folders_above(source)
    if statement.level > len(folders):
        return None
    package = Module(source.project, folders[statement.level - 1])
    return package.child(statement.module) if statement.module else package


def imported_modules(source: Source) -> Iterator[Module | str | None]:
    """What each of the file's import statements names."""
    for statement in source.index.of_type(ast.Import):
        yield from (absolute_module(source, alias.name) for alias in statement.names)
    for origin in source.index.of_type(ast.ImportFrom):
        owner = imported_from(origin)
        yield owner
        if isinstance(owner, Module):
            yield from (owner.child(alias.name) for alias in origin.names)


def imported_libraries(source: Source) -> set[str]:
    """The top-level names of those that are not the project's."""
    return {name.partition(".")[0] for name in imported_modules(source) if isinstance(name, str)}
