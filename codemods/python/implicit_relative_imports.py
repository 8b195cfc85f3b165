"""Make imports of a package's own modules explicit.

Inside a package, Python 2 found `import config` beside the importing file. Python 3 does not: it
fails, or silently imports a top-level module of the same name.

```diff
-from utils import scale
+from .utils import scale
```

Where the folder's files may also be run as scripts, or be imported by bare name, both forms are
kept under `if __package__:`. Packages that put themselves on `sys.path` stay as they are.
"""

import ast
import posixpath

from torchmigrate.analysis.dialect import has_python_3_code, imports_future, is_python_2
from torchmigrate.analysis.memo import memo
from torchmigrate.analysis.modules import LIBRARIES, is_package, module_in
from torchmigrate.analysis.packages import (
    files_in,
    has_scripts,
    is_imported_as_package,
    is_imported_by_bare_name,
    may_be_package,
)
from torchmigrate.analysis.syntax import source_of, text_of
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import Code, replace_statement
from torchmigrate.sources.project import Project
from torchmigrate.sources.source import Source

codemod = Codemod(__name__, __doc__, Effect.CRASH)

MESSAGE = "Python 3 does not look for this module inside the package"


@codemod.on_node(ast.Import, ast.ImportFrom)
def bare_import(statement: ast.Import | ast.ImportFrom) -> Outcomes:
    source = source_of(statement)
    if isinstance(statement, ast.ImportFrom):
        if statement.level or not _means_sibling(source, statement.module or ""):
            return
        explicit = "from ." + text_of(statement).removeprefix("from").lstrip()
    else:
        siblings = [alias for alias in statement.names if _means_sibling(source, alias.name)]
        if not siblings:
            return
        explicit = "; ".join(_explicit(alias, alias in siblings) for alias in statement.names)
    if "__package__" in source.index.names:
        return
    template = "{explicit}"
    is_initialiser = source.path.endswith("/__init__.py") and not source.is_script
    if not is_initialiser and _is_also_on_path(source.project, source.folder):
        template = "if __package__:\n    {explicit}\nelse:\n    {old}"
    edit = replace_statement(statement, template, explicit=Code(explicit), old=text_of(statement))
    yield Fix(statement, MESSAGE, edit)


def _explicit(alias: ast.alias, is_sibling: bool) -> str:
    package, _, name = alias.name.rpartition(".")
    if is_sibling and package and not alias.asname:
        # No relative import both loads `a.b` and binds only `a`.
        top = package.partition(".")[0]
        return f'from . import {top}; $importlib.import_module(".{alias.name}", __package__)'
    renamed = f" as {alias.asname}" if alias.asname else ""
    return (
        f"from .{package} import {name}{renamed}" if is_sibling else f"import {alias.name}{renamed}"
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
    works_today = top in LIBRARIES or module_in(project, "", top) or has_python_3_code(project)
    return not works_today and is_imported_as_package(project, folder)


@memo
def _is_also_on_path(project: Project, folder: str) -> bool:
    return has_scripts(project, folder) or any(
        map(is_imported_by_bare_name, files_in(project, folder))
    )
