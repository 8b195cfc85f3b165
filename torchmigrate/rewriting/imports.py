"""How a file names library objects, which imports it gains, and which it no longer needs."""

import ast
import re
import sys
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from torchmigrate.analysis.memo import memo
from torchmigrate.analysis.names import meaning_of, referents
from torchmigrate.analysis.readers import is_reexported
from torchmigrate.analysis.scopes import (
    bindings_by_scope,
    local_readers,
    running_scope,
    scope_of,
    unused_name,
)
from torchmigrate.analysis.syntax import (
    AnyFunction,
    ancestors,
    is_inside,
    parent,
    source_of,
    statement_of,
)
from torchmigrate.rewriting.edit import Edit
from torchmigrate.rewriting.statements import insert_after, insert_before
from torchmigrate.sources.index import bound_name
from torchmigrate.sources.source import Source
from torchmigrate.sources.splices import Splice

_CUSTOMARY = {"torch.nn.functional": "F", "numpy": "np", "torch.nn": "nn"}
_IMPORTED_AS = ("torch.nn.functional", "numpy")
# Importing the parent package does not load these.
_SEPARATE = ("collections.abc", "importlib.util", "importlib.machinery", "urllib.request",
             "urllib.parse", "urllib.error", "torch.utils.checkpoint", "torch.utils.model_zoo",
             "scipy.special", "scipy.integrate")  # fmt: skip

_IMPORT = re.compile(r"\s*(?:import|from)\s")
_WORD = re.compile(r"(?<![\w.])[^\W\d]\w*")


class Spelling(NamedTuple):
    code: str
    new_import: str | None = None


@memo
def spell(at: ast.AST, dotted: str) -> Spelling:
    """The shortest name for a library object that is right at a node."""
    package, _, rest = dotted.partition(".")
    builtin = rest.partition(".")[0]
    if package == "builtins" and meaning_of(builtin, at) == f"builtins.{builtin}":
        return Spelling(rest)
    module = next((m for m in (*_SEPARATE, *_IMPORTED_AS) if _is_under(dotted, m)), package)
    known = [pair for pair in _names_for(dotted, at) if _is_loaded(module, pair[1], at)]
    if known:
        name, meaning = max(known, key=lambda pair: len(pair[1]))
        if (
            module not in _IMPORTED_AS
            or _is_under(meaning, module)
            or not _is_free(_CUSTOMARY[module], at)
        ):
            return Spelling(name + dotted.removeprefix(meaning))
    if module in _IMPORTED_AS and _is_free(short := _CUSTOMARY[module], at):
        return Spelling(short + dotted.removeprefix(module), f"import {module} as {short}")
    if not _is_free(package, at) and meaning_of(package, at) != package:
        alias = unused_name(module.replace(".", "_") + "_", at)
        return Spelling(alias + dotted.removeprefix(module), f"import {module} as {alias}")
    return Spelling(dotted, f"import {module}")


def _is_under(dotted: str, module: str) -> bool:
    return dotted == module or dotted.startswith(f"{module}.")


def _is_free(name: str, at: ast.AST) -> bool:
    index = source_of(at).index
    uses = index.names.get(name, ())
    if name in index.declarations or (uses and "*" in index.declarations):
        return False
    return all(isinstance(use.ctx, ast.Load) for use in uses)


def _names_for(dotted: str, at: ast.AST) -> Iterator[tuple[str, str]]:
    """The names in force at a node that mean the object or a module above it."""
    index = source_of(at).index
    words = {*dotted.split("."), *_CUSTOMARY.values()}
    for alias in index.of_type(ast.alias):
        # Resolving every import would parse each file that it leads to.
        for meaning in () if words.isdisjoint(alias.name.split(".")) else referents(alias):
            usable = isinstance(meaning, str) and _is_under(dotted, meaning) and _has_run(alias, at)
            if usable and meaning_of(bound_name(alias), at) == meaning:
                yield bound_name(alias), str(meaning)
    if "*" in index.declarations:
        for meaning, name in (*_CUSTOMARY.items(), ("torch", "torch")):
            in_use = name in index.names and name not in index.declarations
            if in_use and _is_under(dotted, meaning) and meaning_of(name, at) == meaning:
                yield name, meaning


def _is_loaded(module: str, meaning: str, at: ast.AST) -> bool:
    if module not in _SEPARATE or _is_under(meaning, module):
        return True
    return any(alias.name == module for alias in source_of(at).index.of_type(ast.alias))


def _has_run(alias: ast.alias, at: ast.AST) -> bool:
    statement = parent(alias)
    holder = parent(statement)
    if isinstance(holder, ast.Try) and statement in holder.body and _must_succeed(holder):
        holder = parent(holder)
    if not is_inside(at, holder) or not isinstance(holder, ast.Module | AnyFunction):
        return False
    later = holder is not running_scope(at) and any(
        isinstance(up, AnyFunction) for up in ancestors(at)
    )
    return later or alias.lineno < getattr(at, "lineno", 0)


def _must_succeed(attempt: ast.Try) -> bool:
    return all(isinstance(handler.body[-1], ast.Raise) for handler in attempt.handlers)


def add_import(statement: str, first_use: ast.AST) -> Edit:
    """Place an import among its kind, before the top-level statement that first needs it."""
    earlier = imports_before(first_use)
    package = statement.split()[1].partition(".")[0]
    same = [found for found in earlier if package and _package_of(found) == package]
    if package in sys.stdlib_module_names:
        same = same or [found for found in earlier if _package_of(found) in sys.stdlib_module_names]
        if earlier and not same:
            return insert_before(earlier[0], "{new}", new=statement)
    if earlier:
        return insert_after((same or earlier)[-1], "{new}", new=statement)
    return before_code(source_of(first_use), statement)


def imports_before(node: ast.AST) -> list[ast.stmt]:
    line = statement_of(node).lineno
    return [found for found in _top_level_imports(source_of(node)) if found.lineno < line]


@memo
def _top_level_imports(source: Source) -> list[ast.stmt]:
    return [found for found in source.tree.body if isinstance(found, ast.Import | ast.ImportFrom)]


def before_code(source: Source, new: str) -> Edit:
    """Put code at the top of a file that has no imports there, under any docstring."""
    body = source.tree.body
    if ast.get_docstring(source.tree, clean=False) is not None:
        return insert_after(body[0], "{new}", new=new)
    return insert_before(body[0], "{new}\n", new=new)


def _package_of(statement: ast.stmt) -> str:
    if isinstance(statement, ast.ImportFrom):
        return "" if statement.level else (statement.module or "").partition(".")[0]
    assert isinstance(statement, ast.Import)
    return statement.names[0].name.partition(".")[0]


def orphaned(source: Source, splices: Sequence[Splice]) -> list[ast.alias]:
    """The imports whose every use the splices remove."""
    splices = [splice for splice in splices if not _IMPORT.match(source.text, splice.start)]
    removed = {word for start, end, _ in splices for word in _WORD.findall(source.text, start, end)}
    removed.difference_update(*(_WORD.findall(splice.text) for splice in splices))
    found = []
    for name in sorted(removed & source.index.declarations.keys()):
        for alias in source.index.declarations[name]:
            if isinstance(alias, ast.alias) and _is_orphan(alias, name, splices):
                found.append(alias)
    return found


def _is_orphan(alias: ast.alias, name: str, splices: Sequence[Splice]) -> bool:
    source = source_of(alias)

    def is_spliced(node: ast.AST) -> bool:
        offset = source.span(node)[0]
        before = bisect_right(splices, offset, key=lambda splice: splice.start)
        return before > 0 and offset < splices[before - 1].end

    # A later `import torch.gone` hides `import torch` from its readers, and may itself go.
    namesakes = bindings_by_scope(source, name).get(scope_of(alias), ())
    imports = [each for each in (alias, *namesakes) if isinstance(each, ast.alias)]
    uses = [use for each in imports for use in local_readers(each, name)]
    if not local_readers(alias, name) or not all(map(is_spliced, uses)):
        return False
    # An import in a `try` tests for the module, and a quoted name may be an annotation.
    is_probe = isinstance(parent(parent(alias)), ast.Try | ast.ExceptHandler)
    is_quoted = re.search(rf"""["']{re.escape(name)}["'.\[]""", source.text)
    return not is_probe and not is_quoted and not is_reexported(alias)
