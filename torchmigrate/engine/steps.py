"""Turns accepted fixes into one step for each codemod."""

from collections.abc import Iterable, Sequence

from torchmigrate.engine.changes import Changes, Piece
from torchmigrate.engine.codemod import Codemod, Fix
from torchmigrate.engine.reparsing import check_syntax
from torchmigrate.errors import CannotRewrite, Unreadable
from torchmigrate.plan import Step
from torchmigrate.rewriting.helpers import Home
from torchmigrate.sources.source import Source
from torchmigrate.sources.splices import spliced


def by_source(pieces: Iterable[Piece]) -> dict[Source, list[Piece]]:
    found: dict[Source, list[Piece]] = {}
    for piece in dict.fromkeys(pieces):
        found.setdefault(piece.edit.source, []).append(piece)
    return found


def withdraw_broken(changes: Changes) -> dict[Fix, str]:
    """Drop the fixes that leave a file which does not parse or cannot be saved, and say why."""
    withdrawn: dict[Fix, str] = {}
    while True:
        homes = changes.homes()
        blamed = {
            piece: fault
            for source, pieces in by_source(changes.pieces()).items()
            for piece, fault in _blame(changes, pieces, homes.get(source))
        }
        if not blamed:
            return withdrawn
        for fix, pieces in list(changes.pieces_of.items()):
            if fault := next(filter(None, map(blamed.get, pieces)), None):
                withdrawn[fix] = fault
                del changes.pieces_of[fix]


def _blame(changes: Changes, pieces: list[Piece], home: Home | None) -> list[tuple[Piece, str]]:
    fault = _fault(changes, pieces, home)
    if not fault:
        return []
    middle = len(pieces) // 2
    halves = (pieces[:middle], pieces[middle:]) if middle else ()
    found = [blamed for half in halves for blamed in _blame(changes, half, home)]
    return found or [(piece, fault) for piece in pieces]


def _fault(changes: Changes, pieces: list[Piece], home: Home | None) -> str | None:
    try:
        source, splices = pieces[0].edit.source, changes.splices(pieces, home)
        check_syntax(source, splices)
        source.document.encode(spliced(source.text, splices))
    except SyntaxError as error:
        return f"the new code would not parse here ({error.msg})"
    except (CannotRewrite, Unreadable, UnicodeError) as error:
        return str(error)
    return None


def build_steps(
    changes: Changes, codemods: Sequence[Codemod], repaired: Sequence[Source]
) -> list[Step]:
    homes = changes.homes()
    by_codemod: dict[Codemod, list[Piece]] = {}
    for piece in changes.pieces():
        by_codemod.setdefault(piece.codemod, []).append(piece)
    current: dict[str, bytes] = {}
    so_far: dict[Source, list[Piece]] = {}
    steps = []
    for number, codemod in enumerate(codemods, start=1):
        files = {
            source.path: _repaired(source, codemods[:number])
            for source in repaired
            if codemod.name in source.repairs
        }
        for source, pieces in by_source(by_codemod.get(codemod, ())).items():
            so_far[source] = [*so_far.get(source, ()), *pieces]
            text = spliced(source.text, changes.splices(so_far[source], homes.get(source)))
            files[source.path] = source.document.encode(text)
        files |= changes.shared_modules(so_far, homes) if files else {}
        files = {
            path: content
            for path, content in files.items()
            if content != _before(changes, current, path)
        }
        if files:
            current |= files
            steps.append(Step(codemod.name, codemod.title, codemod.reason, files))
    return steps


def _before(changes: Changes, current: dict[str, bytes], path: str) -> bytes | None:
    source = changes.project.sources.get(path)
    return current.get(path, source.content if source else None)


def _repaired(source: Source, codemods: Sequence[Codemod]) -> bytes:
    splices = source.repair_splices([codemod.name for codemod in codemods])
    return source.document.encode(spliced(source.document.text, splices))
