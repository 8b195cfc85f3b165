"""Where a helper goes, so that every file that uses it can import it however it is started.

A file is only given an import of a form that its own imports prove to work. A helper that no
two files can share that way is defined in the file that uses it.
"""

import ast
import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import takewhile
from typing import NamedTuple

from torchmigrate.analysis.import_text import sources_importing
from torchmigrate.analysis.memo import memo
from torchmigrate.analysis.modules import folders_above, import_root, is_package
from torchmigrate.analysis.packages import is_imported_by_bare_name, may_be_package, may_be_run
from torchmigrate.analysis.scopes import bindings_by_scope
from torchmigrate.analysis.syntax import parent
from torchmigrate.rewriting.edit import Edit, Helper, is_helper
from torchmigrate.rewriting.imports import add_import, before_code, imports_before, spell
from torchmigrate.rewriting.statements import insert_after
from torchmigrate.sources.project import Project, parsed
from torchmigrate.sources.source import Source

MODULE = "torch_compat"
_DOCSTRING = '"""Helpers that keep this project running on current PyTorch."""\n'


class Home(NamedTuple):
    """The shared module that holds a helper, and its name in the importing file."""

    path: str
    imported_as: str


@memo
def name_in(project: Project, helper: Helper) -> str:
    """The helper's name, changed if the project already has another thing of that name."""
    name = helper.name
    while any(_clashes(source, name) for source in project.mentioning(name)):
        name = f"{name}_"
    return name


def _clashes(source: Source, name: str) -> bool:
    bindings = [found for scope in bindings_by_scope(source, name).values() for found in scope]
    return not all(is_helper(binding) or _is_shared_import(binding) for binding in bindings)


def _is_shared_import(binding: ast.AST) -> bool:
    module = getattr(parent(binding), "module", None) or ""
    return isinstance(binding, ast.alias) and module.rpartition(".")[2] == MODULE


def is_present(source: Source, helper: Helper) -> bool:
    return source.tree in bindings_by_scope(source, name_in(source.project, helper))


def definition(project: Project, helper: Helper) -> str:
    return helper.code.strip().replace(helper.name, name_in(project, helper))


def choose_homes(users: Iterable[Source]) -> dict[Source, Home]:
    """Share modules among as many users as can be. Those left out keep their own copies."""
    waiting = {source: dict(_reachable(source)) for source in users if not source.is_notebook}
    homes: dict[Source, Home] = {}
    while waiting:
        project = next(iter(waiting)).project
        served: dict[str, list[Source]] = {}
        for source, folders in waiting.items():
            for folder in folders:
                served.setdefault(posixpath.join(folder, f"{MODULE}.py"), []).append(source)
        worthwhile = [path for path in served if _may_share(project, path, len(served[path]))]
        if not worthwhile:
            break
        best = max(worthwhile, key=lambda path: (len(served[path]), -len(path), path))
        for source in served[best]:
            homes[source] = Home(best, waiting.pop(source)[posixpath.dirname(best)] + MODULE)
    return homes


def _may_share(project: Project, path: str, users: int) -> bool:
    if existing := project.sources.get(path):
        return (
            path in project.targets
            and not existing.problem
            and existing.text.startswith(_DOCSTRING.strip())
        )
    is_in_run = posixpath.dirname(path) in _folders_in_run(project)
    return users > 1 and is_in_run and not (project.workspace.root / path).exists()


@memo
def _folders_in_run(project: Project) -> set[str]:
    return set(map(posixpath.dirname, project.targets))


def _reachable(source: Source) -> Iterator[tuple[str, str]]:
    """Folders whose modules the file can import, each with its prefix. Later ones are better."""
    project = source.project
    if not may_be_package(project, source.folder):
        if not source.folder or is_imported_by_bare_name(source):
            yield source.folder, ""
    elif source.folder and is_package(project, source.folder):
        is_loaded_alone = may_be_run(source) or is_imported_by_bare_name(source)
        if not is_loaded_alone:
            yield source.folder, "."
    for statement in source.tree.body:
        if isinstance(statement, ast.ImportFrom) and statement.level:
            depth = max(statement.level, _depth_in_package(source))
            for level, folder in enumerate(folders_above(source)[:depth], start=1):
                yield folder, "." * level
        elif isinstance(statement, ast.ImportFrom):
            yield from _along_import(source, statement.module or "")
        elif isinstance(statement, ast.Import):
            for alias in statement.names:
                yield from _along_import(source, alias.name)


@memo
def _depth_in_package(source: Source) -> int:
    """How many packages lie around the file in every absolute import that leads to it."""
    project, folders = source.project, folders_above(source)
    packages = list(takewhile(lambda folder: folder and is_package(project, folder), folders))
    depths = [
        depth
        for depth, package in enumerate(packages, start=1)
        if _is_imported_by_name(project, package)
    ]
    return min(depths, default=0)


@memo
def _is_imported_by_name(project: Project, package: str) -> bool:
    around, name = posixpath.split(package)
    pattern = rb"(?m)^[ \t]*(?:from|import)[ \t]+" + re.escape(name.encode()) + rb"\b"
    importers = parsed(sources_importing(project, name, pattern))
    return any(import_root(other, name) in (around, None) for other in importers)


def _along_import(source: Source, dotted: str) -> Iterator[tuple[str, str]]:
    project, root, parts = source.project, import_root(source, dotted), dotted.split(".")
    # An import of a package's own module by its bare name may be about to become relative.
    if root is None or (root and may_be_package(project, root)):
        return
    # A package may be installed, and then the folder around it is not on the path.
    if root == source.folder or not is_package(project, posixpath.join(root, parts[0])):
        yield root, ""
    for depth in range(1, len(parts) + 1):
        folder = posixpath.join(root, *parts[:depth])
        if is_package(project, folder):
            yield folder, ".".join(parts[:depth]) + "."


def bring(source: Source, used: Mapping[Helper, ast.AST], home: Home | None) -> list[Edit]:
    """The edits that give a file its helpers. Each is mapped to its first use."""
    project = source.project
    first_use = min(used.values(), key=lambda node: getattr(node, "lineno", 0))
    if home:
        names = ", ".join(sorted(name_in(project, helper) for helper in used))
        return [add_import(f"from {home.imported_as} import {names}", first_use)]
    modules = sorted({module for helper in used for module in helper.imports})
    earlier = imports_before(first_use)
    blocks = "\n\n\n".join(_in_style(definition(project, helper), source) for helper in used)
    names_of = {module: _name_at_top(module, first_use, blocks) for module in modules}
    missing = [f"import {module}" for module, name in names_of.items() if name is None]
    for module, name in names_of.items():
        blocks = re.sub(rf"(?<![\w.`]){re.escape(module)}(?=\.\w)", name or module, blocks)
    code = "\n\n\n".join(["\n".join(missing), blocks])
    if not earlier:
        return [before_code(source, f"{code.lstrip()}\n")]
    spacing = "\n" * max(0, 2 - _blank_lines_after(earlier[-1], source))
    return [insert_after(earlier[-1], "{new}", new=(code if missing else code[1:]) + spacing)]


def _name_at_top(module: str, at: ast.AST, code: str) -> str | None:
    """What the file already calls a module, unless the code has its own use for that name."""
    top = at
    while parent(parent(top)):
        top = parent(top)
    name, new_import = spell(top, module)
    is_taken = name != module and name in re.findall(r"\w+", code)
    return None if new_import or is_taken else name


def _blank_lines_after(statement: ast.stmt, source: Source) -> int:
    rest = source.text[source.line_end(source.span(statement)[1]) :][:200]
    return rest[: len(rest) - len(rest.lstrip())].count("\n") - 1


def _in_style(code: str, source: Source) -> str:
    return code.replace("    ", source.indent_unit)


def shared_module(project: Project, path: str, helpers: Sequence[Helper]) -> bytes:
    """The content of a shared module once it holds these helpers."""
    existing = project.sources.get(path)
    new = [helper for helper in helpers if not existing or not is_present(existing, helper)]
    text = existing.text if existing else _DOCSTRING
    imports = sorted({f"import {module}\n" for helper in new for module in helper.imports})
    if missing := "".join(line for line in imports if line not in text):
        head, found, rest = text.partition("\nimport ")
        text = f"{head}\n{missing}{found.lstrip()}{rest}"
    text += "".join(f"\n\n{definition(project, helper)}\n" for helper in new)
    return existing.document.encode(text) if existing else text.encode()
