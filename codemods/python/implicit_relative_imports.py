"""Make imports of a package's own modules explicit.

Inside a package, Python 2 found `import config` beside the importing file. Python 3 does not: it
fails, or silently imports a top-level module of the same name.

```diff
-from utils import scale
+from .utils import scale
```

Where the file may also be run as a script, or be imported by one beside it, both forms are kept
under `if __package__:`. Packages that put themselves on `sys.path` stay as they are.
"""

import ast
import posixpath

from torchmigrate.analysis.dialect import has_python_3_code, imports_future, is_python_2
from torchmigrate.analysis.memo import memo
from torchmigrate.analysis.modules import LIBRARIES, Module, imported_modules, is_package, module_in
from torchmigrate.analysis.syntax import source_of, text_of
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes, Report
from torchmigrate.plan import Effect
from torchmigrate.rewriting import replace_statement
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
        if any("." in alias.name and not alias.asname for alias in siblings):
            yield Report(statement, MESSAGE, "import it with `from .package import module`")
            return
        explicit = "; ".join(_explicit(alias, alias in siblings) for alias in statement.names)
    if "__package__" in source.index.names:
        return
    template = "{explicit}"
    if _has_scripts(source.project, source.folder):
        template = "if __package__:\n    {explicit}\nelse:\n    {old}"
    edit = replace_statement(statement, template, explicit=explicit, old=text_of(statement))
    yield Fix(statement, MESSAGE, edit)


def _explicit(alias: ast.alias, is_sibling: bool) -> str:
    package, _, name = alias.name.rpartition(".")
    renamed = f" as {alias.asname}" if alias.asname else ""
    return (
        f"from .{package} import {name}{renamed}" if is_sibling else f"import {alias.name}{renamed}"
    )


def _means_sibling(source: Source, dotted: str) -> bool:
    project, folder, top = source.project, source.folder, dotted.partition(".")[0]
    sibling = module_in(project, folder, top) if folder and is_package(project, folder) else None
    if not sibling or sibling.source in (None, source) or source.is_notebook:
        return False
    if imports_future(source, "absolute_import") or not _is_used_as_package(project, folder):
        return False
    works_today = top in LIBRARIES or module_in(project, "", top) or has_python_3_code(project)
    return is_python_2(source) or not works_today


@memo
def _is_used_as_package(project: Project, folder: str) -> bool:
    initialiser = project.sources[posixpath.join(folder, "__init__.py")]
    if initialiser.problem or "sys.path" in initialiser.text:
        return False
    return bool(initialiser.tree.body) or any(
        isinstance(module, Module) and f"{module.stem}/".startswith(f"{folder}/")
        for source in project.mentioning(posixpath.basename(folder))
        if source.folder != folder
        for module in imported_modules(source)
    )


@memo
def _has_scripts(project: Project, folder: str) -> bool:
    beside = [source for source, _ in project.code if source.folder == folder]
    return any(source.is_script or b"parse_args(" in source.content for source in beside)
