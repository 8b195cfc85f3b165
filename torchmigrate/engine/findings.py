"""Places findings and their fixes in the user's files as they are."""

import ast
from collections.abc import Iterable, Iterator, Sequence

from torchmigrate.analysis.syntax import is_compound, source_of
from torchmigrate.engine.changes import Changes
from torchmigrate.engine.codemod import Codemod, Fix, Region
from torchmigrate.engine.steps import by_source
from torchmigrate.plan import Effect, Finding, Replacement
from torchmigrate.sources.source import Source
from torchmigrate.sources.splices import Splice


def region_of(at: ast.AST | Region) -> Region:
    """A node's span in its document. A compound statement is marked on its first line."""
    if isinstance(at, Region):
        return at
    source = source_of(at)
    start, end = source.span(at)
    if isinstance(at, ast.stmt) and is_compound(at):
        end = source.line_end(start)
    return Region(source, source.original_offset(start), source.original_offset(end))


def finding(
    codemod: Codemod,
    region: Region,
    message: str,
    effect: Effect | None,
    remedy: str | None = None,
    replacements: Sequence[Replacement] = (),
) -> Finding:
    """A finding without a remedy is one that `apply` fixes."""
    source, start, end = region
    return Finding(
        path=source.path,
        start=source.document.position(start),
        end=source.document.position(end),
        source_line=source.document.line_at(start),
        codemod=codemod.name,
        effect=effect or codemod.effect,
        message=message,
        fixed=remedy is None,
        remedy=remedy or "",
        replacements=replacements,
    )


def replacements_for(changes: Changes, fix: Fix) -> list[Replacement]:
    """Empty where the fix cannot be put as plain text edits of the files as they are."""
    files = by_source(changes.pieces_of[fix])
    if any(source.repairs or source.is_notebook for source in files):
        return []
    return [
        replacement
        for source, pieces in files.items()
        for replacement in as_replacements(source, changes.splices(pieces, home=None))
    ]


def as_replacements(source: Source, splices: Iterable[Splice]) -> Iterator[Replacement]:
    place = source.document.position
    for start, end, text in () if source.is_notebook else splices:
        yield Replacement(source.path, place(start), place(end), text)
