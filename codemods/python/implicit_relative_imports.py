"""Make imports of a package's own modules explicit.

Inside a package, Python 2 found `import config` beside the importing file. Python 3 does not: it
fails, or silently imports a top-level module of the same name.

```diff
-from utils import scale
+from .utils import scale
```

Where the folder's files may also be run as scripts, or be imported by bare name, both forms are
kept under `if __package__:`. Packages that put themselves on `sys.path` stay as they are. Where
another file puts the folder there, the bare name is tried first, so that no module is loaded twice.
"""

import ast
import posixpath
import re
from itertools import pairwise, takewhile

from torchmigrate.analysis.conditions import attempts_around
from torchmigrate.analysis.dialect import has_python_3_code, imports_future, is_python_2
from torchmigrate.analysis.memo import memo
from torchmigrate.analysis.modules import LIBRARIES, folders_above, is_package, module_in
from torchmigrate.analysis.packages import (
    files_in,
    has_scripts,
    is_imported_as_package,
    is_imported_by_bare_name,
    may_be_package,
)
from torchmigrate.analysis.syntax import block_of, source_of, text_of
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import Code, Edit, delete, replace_statement
from torchmigrate.sources.project import Project
from torchmigrate.sources.source import Source

codemod = Codemod(__name__, __doc__, Effect.CRASH)

MESSAGE = "Python 3 does not look for this module inside the package"


@codemod.on_node(ast.Import, ast.ImportFrom)
def bare_import(statement: ast.Import | ast.ImportFrom) -> Outcomes:
    source, explicit = source_of(statement), _made_explicit(statement)
    if explicit is None or "__package__" in source.index.names:
        return
    if not is_python_2(source) and _is_put_on_path(source.project, source.folder):
        if not any(attempts_around(statement)):
            yield Fix(statement, MESSAGE, _as_fallback(statement, explicit))
        return
    is_initialiser = source.path.endswith("/__init__.py") and not source.is_script
    if is_initialiser or not _is_also_on_path(source.project, source.folder):
        yield Fix(statement, MESSAGE, replace_statement(statement, explicit))
        return
    block = block_of(statement)
    at = block.index(statement)
    if at == 0 or not _are_adjacent(block[at - 1], statement):
        pairs = takewhile(lambda pair: _are_adjacent(*pair), pairwise(block[at:]))
        others = [later for _, later in pairs]
        yield Fix(statement, MESSAGE, _both_forms([statement, *others]), *map(delete, others))


def _made_explicit(statement: ast.stmt) -> str | None:
    source = source_of(statement)
    if isinstance(statement, ast.ImportFrom):
        if statement.level or not _means_sibling(source, statement.module or ""):
            return None
        return "from ." + text_of(statement).removeprefix("from").lstrip()
    names = statement.names if isinstance(statement, ast.Import) else []
    siblings = [alias for alias in names if _means_sibling(source, alias.name)]
    explicit = (_explicit(alias, alias in siblings, source) for alias in names)
    return "; ".join(explicit) if siblings else None


def _are_adjacent(first: ast.stmt, second: ast.stmt) -> bool:
    """A comment would lose its line."""
    source, pair = source_of(first), (first, second)
    if second.lineno != first.lineno + 1 or not all(map(_made_explicit, pair)):
        return False
    return "#" not in source.text[source.span(first)[0] : source.line_end(source.span(second)[1])]


def _both_forms(statements: list[ast.stmt]) -> Edit:
    """One `if` serves a run of imports."""
    new = {f"new{n}": Code(str(_made_explicit(each))) for n, each in enumerate(statements)}
    old = {f"old{n}": text_of(each) for n, each in enumerate(statements)}
    relative, bare = ("".join(f"\n    {{{hole}}}" for hole in holes) for holes in (new, old))
    return replace_statement(statements[0], f"if __package__:{relative}\nelse:{bare}", **new, **old)


def _as_fallback(statement: ast.stmt, explicit: str) -> Edit:
    """Where the bare name works today, a relative import would load a second copy."""
    template = "try:\n    {old}\nexcept ImportError:\n    {new}"
    return replace_statement(statement, template, old=text_of(statement), new=Code(explicit))


def _explicit(alias: ast.alias, is_sibling: bool, source: Source) -> str:
    package, _, name = alias.name.rpartition(".")
    if is_sibling and not package and _is_hidden_by_package(source, name):
        return f'{alias.asname or name} = $importlib.import_module(".{name}", __package__)'
    if is_sibling and package and not alias.asname:
        # No relative import both loads `a.b` and binds only `a`.
        top = package.partition(".")[0]
        return f'from . import {top}; $importlib.import_module(".{alias.name}", __package__)'
    renamed = f" as {alias.asname}" if alias.asname else ""
    return (
        f"from .{package} import {name}{renamed}" if is_sibling else f"import {alias.name}{renamed}"
    )


def _is_hidden_by_package(source: Source, name: str) -> bool:
    """After `from .net import net` in `__init__.py`, `from . import net` gives that, no module."""
    package = source.project.sources[posixpath.join(source.folder, "__init__.py")]
    sibling = module_in(source.project, source.folder, name)
    if package is source or package.problem or not sibling or not sibling.source:
        return False
    exported = {
        alias.asname or alias.name
        for statement in package.index.of_type(ast.ImportFrom)
        for alias in statement.names
        if (statement.module or "").rpartition(".")[2] == name
    }
    defined = () if sibling.source.problem else sibling.source.tree.body
    return name in exported or (
        "*" in exported and any(getattr(each, "name", None) == name for each in defined)
    )


def _means_sibling(source: Source, dotted: str) -> bool:
    project, folder, top = source.project, source.folder, dotted.partition(".")[0]
    sibling = module_in(project, folder, top) if folder and is_package(project, folder) else None
    if not sibling or sibling.source in (None, source) or source.is_notebook:
        return False
    if imports_future(source, "absolute_import") or not may_be_package(project, folder):
        return False
    if b"sys.path" in project.sources[posixpath.join(folder, "__init__.py")].content:
        return False
    if is_python_2(source):
        return True
    roots = (each for each in folders_above(source)[1:] if _may_be_on_path(project, each))
    is_found = top in LIBRARIES or any(module_in(project, root, top) for root in roots)
    works_today = is_found or has_python_3_code(project)
    return not works_today and is_imported_as_package(project, folder)


def _may_be_on_path(project: Project, folder: str) -> bool:
    return not folder or not is_package(project, folder) or has_scripts(project, folder)


@memo
def _is_also_on_path(project: Project, folder: str) -> bool:
    return has_scripts(project, folder) or any(
        map(is_imported_by_bare_name, files_in(project, folder))
    )


@memo
def _is_put_on_path(project: Project, folder: str) -> bool:
    name = re.escape(posixpath.basename(folder)).encode()
    return any(project.matching("sys", rb"""sys\.path\b.*['"/]%b/?['"]""" % name))
