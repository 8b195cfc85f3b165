"""How a folder's files are loaded: as members of a package, or by bare name from `sys.path`.

An `__init__.py` does not settle it. Folders of scripts often have one, and packages often lack it.
"""

import ast
import posixpath
import re

from torchmigrate.analysis.dialect import is_python_2
from torchmigrate.analysis.import_text import sources_importing
from torchmigrate.analysis.memo import memo
from torchmigrate.analysis.modules import (
    LIBRARIES,
    Module,
    import_root,
    imported_modules,
    is_package,
)
from torchmigrate.sources.project import Project, parsed
from torchmigrate.sources.source import Source


def may_be_run(source: Source) -> bool:
    return source.is_script or b"parse_args(" in source.content


@memo
def files_in(project: Project, folder: str) -> list[Source]:
    return [source for source, _ in project.code if source.folder == folder]


@memo
def has_scripts(project: Project, folder: str) -> bool:
    return any(map(may_be_run, files_in(project, folder)))


@memo
def is_imported_as_package(project: Project, folder: str) -> bool:
    initialiser = project.sources.get(posixpath.join(folder, "__init__.py"))
    if initialiser and (initialiser.problem or initialiser.tree.body or _is_installed(initialiser)):
        return True
    others = _spelling_way_to(project, folder) if folder else []
    # The nearest are the likeliest, and the rest are then never parsed.
    others.sort(key=lambda source: -len(posixpath.commonpath([source.folder, folder])))
    return any(
        isinstance(module, Module) and _is_within(module.stem, folder)
        for source in parsed(others)
        for module in imported_modules(source)
    )


def _spelling_way_to(project: Project, folder: str) -> list[Source]:
    """The sources outside it, not yet parsed, whose imports have the words that lead there."""
    around = posixpath.dirname(folder)
    found = [
        source
        for source in _spelling_name_of(project, folder)
        if not _is_within(source.folder, folder) and project.may_import(source, folder)
    ]
    if not around or not is_package(project, around):
        return found
    through = set(_spelling_name_of(project, around))
    return [source for source in found if source in through or _is_within(source.folder, around)]


@memo
def _spelling_name_of(project: Project, folder: str) -> list[Source]:
    name = posixpath.basename(folder)
    return list(sources_importing(project, name, rb"\b%b\b" % re.escape(name.encode())))


def _is_within(path: str, folder: str) -> bool:
    return f"{path}/".startswith(f"{folder}/")


def _is_installed(initialiser: Source) -> bool:
    around, name = posixpath.split(initialiser.folder)
    setup = initialiser.project.sources.get(posixpath.join(around, "setup.py"))
    if not name or not setup or setup.problem:
        return False
    return "find_packages" in setup.text or any(
        name in ast.unparse(listed) for listed in setup.index.keywords.get("packages", ())
    )


def may_be_package(project: Project, folder: str) -> bool:
    """Also true of a library that only its users import."""
    is_library = folder and is_package(project, folder) and not has_scripts(project, folder)
    return bool(is_library) or is_imported_as_package(project, folder)


@memo
def is_imported_by_bare_name(source: Source) -> bool:
    """Whether it is ever loaded with no package around it, so that relative imports fail."""
    project, folder = source.project, source.folder
    name = posixpath.basename(source.path).removesuffix(".py")
    if name in LIBRARIES or name == "__init__":
        return False
    pattern = rb"(?:from|(?<![\w.] )import(?:[\w. \t]+,)*)[ \t]*%b\b" % name.encode()
    for other in parsed(sources_importing(project, name, pattern)) if name.isidentifier() else ():
        if other is source or not _imports(other, name):
            continue
        if other.folder != folder:
            if import_root(other, name) in (None, folder):
                return True
        elif (
            has_scripts(project, folder)
            or not is_python_2(other)
            or not is_imported_as_package(project, folder)
        ):
            return True
    return False


def _imports(source: Source, name: str) -> bool:
    plain = (alias.name for each in source.index.of_type(ast.Import) for alias in each.names)
    origins = (each.module for each in source.index.of_type(ast.ImportFrom) if not each.level)
    return name in plain or name in origins
