"""Which files run together, and where a program starts."""

import ast
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from torchmigrate.analysis.classes import class_of
from torchmigrate.analysis.memo import memo
from torchmigrate.analysis.modules import Module, imported_modules
from torchmigrate.analysis.names import references_in
from torchmigrate.analysis.readers import readers
from torchmigrate.analysis.syntax import (
    Def,
    ancestors,
    enclosing_def,
)
from torchmigrate.analysis.walks import reachable
from torchmigrate.sources.project import Project, parsed
from torchmigrate.sources.source import Source

_BY_NAME = ("builtins.globals", "builtins.locals", "builtins.eval", "builtins.exec", "sys.modules")
_TEST_FILE = re.compile(r"(^|/)(test(_[^/]*|\.py)|[^/]*_test(_case)?\.py)$|(^|/)test(s|ing)?/")


@memo
def _imported_files(source: Source) -> Sequence[Source]:
    """The project's files that this one imports directly, not yet parsed."""
    modules = () if source.problem else dict.fromkeys(imported_modules(source))
    return [module.file for module in modules if isinstance(module, Module) and module.file]


def with_imports(sources: Iterable[Source]) -> Iterator[Source]:
    """Nearest first. Files are parsed only as far as the caller reads."""
    return parsed(reachable(sources, _imported_files))


@memo
def _importers(project: Project, district: str) -> dict[Source, list[Source]]:
    found: dict[Source, list[Source]] = {}
    for source in parsed(project.sources.values(), district):
        for imported in _imported_files(source):
            found.setdefault(imported, []).append(source)
    return found


def programs_with(source: Source) -> Iterator[Source]:
    """The files that can run in one process with this one."""
    yield source  # It often settles a question, and finding the others parses the district.
    importers = _importers(source.project, source.district)
    starts = reachable([source], lambda imported: importers.get(imported, ()))
    yield from islice(with_imports(starts), 1, None)


@memo
def is_entry_point(function: Def) -> bool:
    """A `main`, or a function that the top of its script calls with nothing to pass it."""
    if class_of(function) or enclosing_def(function):
        return False
    uses = readers(function)
    in_script = bool(uses) and all(under_main_check(use) for use in uses)
    return function.name == "main" or (in_script and not function.args.args)


def under_main_check(node: ast.AST) -> bool:
    tests = [above.test for above in ancestors(node) if isinstance(above, ast.If)]
    return any("__main__" in ast.unparse(test) for test in tests)


def is_test_file(source: Source) -> bool:
    return bool(_TEST_FILE.search(source.path))


@memo
def lookups_by_name(source: Source) -> Sequence[ast.AST]:
    """Where a file may reach any of its own functions and classes, as with `eval(args.model)`."""
    return [use for name in _BY_NAME for use in references_in(source, name)]
