"""Accepts fixes that can be written and do not collide, and renders any subset of them."""

import ast
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from torchmigrate.analysis.scripting import is_scripted
from torchmigrate.analysis.syntax import position, statement_of
from torchmigrate.engine.codemod import Codemod, Fix
from torchmigrate.errors import CannotRewrite
from torchmigrate.rewriting import Edit, Helper, helpers, imports, insert_before, remove_import
from torchmigrate.rewriting.edit import Layer
from torchmigrate.rewriting.layout import indent_of
from torchmigrate.rewriting.render import Renderer, Speller
from torchmigrate.rewriting.templates import lines_of
from torchmigrate.sources.project import Project
from torchmigrate.sources.source import Source
from torchmigrate.sources.splices import Splice
from torchmigrate.sources.tokens import comments_in


@dataclass(eq=False)
class Piece:
    """An accepted edit, with the imports and helpers that its text relies on."""

    edit: Edit
    codemod: Codemod
    needs: dict[str | Helper, ast.AST] = field(default_factory=dict)


class Changes:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.pieces_of: dict[Fix, list[Piece]] = {}
        self._known: dict[tuple[Source, int, int, str], Piece] = {}
        self._replaced: dict[tuple[Source, int, int, bool], Piece] = {}
        self._blocks: dict[Source, list[tuple[int, int]]] = {}

    def accept(self, codemod: Codemod, fix: Fix) -> None:
        """Raises CannotRewrite, and keeps nothing, unless every edit of the fix can be made."""
        new: dict[tuple[Source, int, int, str], Piece] = {}
        pieces = []
        pending = list(fix.edits)
        for edit in pending:
            if edit.source.path not in self.project.targets:
                raise CannotRewrite(
                    f"the fix also changes {edit.source.path}, which is not in this run"
                )
            piece = Piece(edit, codemod)
            text = Renderer(edit.source, [], self._speller(piece.needs)).build(edit)
            key = (edit.source, edit.start, edit.end, text)
            if key not in self._known and key not in new:
                self._check_free(edit)
                new[key] = piece
                pending += _saving_comments(edit, text)
            pieces.append(self._known.get(key) or new[key])
        self._known |= new
        for piece in new.values():
            edit = piece.edit
            if edit.replaces:
                self._replaced[edit.source, edit.start, edit.end, edit.is_statement] = piece
            if edit.layer is Layer.WRAP_BLOCK:
                self._blocks.setdefault(edit.source, []).append((edit.start, edit.end))
        self.pieces_of[fix] = pieces

    def _check_free(self, edit: Edit) -> None:
        place = (edit.source, edit.start, edit.end, edit.is_statement)
        if edit.replaces and (other := self._replaced.get(place)):
            raise CannotRewrite(
                f"{other.codemod.name} rewrites the same code; run again afterwards"
            )
        for start, end in (
            self._blocks.get(edit.source, ()) if edit.layer is Layer.WRAP_BLOCK else ()
        ):
            if start < edit.start < end < edit.end or edit.start < start < edit.end < end:
                raise CannotRewrite("another fix rewrites part of this block; run again afterwards")

    def _speller(self, needs: dict[str | Helper, ast.AST]) -> Speller:
        def spell(wanted: str | Helper, at: ast.AST) -> str:
            if isinstance(wanted, Helper):
                if is_scripted(at):
                    raise CannotRewrite("it needs a helper, which TorchScript could not compile")
                needs.setdefault(wanted, at)
                return helpers.name_in(self.project, wanted)
            spelling = imports.spell(at, wanted)
            if spelling.new_import:
                needs.setdefault(spelling.new_import, at)
            return spelling.code

        return spell

    def pieces(self) -> Iterator[Piece]:
        return (piece for pieces in self.pieces_of.values() for piece in pieces)

    def homes(self) -> dict[Source, helpers.Home]:
        """The shared helper module of each file that can have one."""
        users = {piece.edit.source: None for piece in self.pieces() if _missing_helpers([piece])}
        return helpers.choose_homes(users)

    def splices(self, pieces: Sequence[Piece], home: helpers.Home | None) -> list[Splice]:
        """One file's pieces as plain replacements, with its imports brought up to date."""
        source = pieces[0].edit.source
        edits = [piece.edit for piece in pieces]

        def render() -> list[Splice]:
            return Renderer(source, edits, self._speller({})).splices(0, len(source.text) + 1)

        splices = render()
        orphans = imports.orphaned(source, splices)
        needs = _needs(pieces)
        used = _missing_helpers(pieces)
        if used and not home:
            orphans = [
                alias for alias in orphans if not any(alias.name in each.imports for each in used)
            ]
        new = sorted((need, at) for need, at in needs.items() if isinstance(need, str))
        extra = [*map(remove_import, orphans), *(imports.add_import(*need) for need in new)]
        extra += helpers.bring(source, used, home) if used else ()
        edits += extra
        return render() if extra else splices

    def shared_modules(
        self, by_source: Mapping[Source, Sequence[Piece]], homes: Mapping[Source, helpers.Home]
    ) -> dict[str, bytes]:
        held: dict[str, dict[Helper, ast.AST]] = {}
        for source, home in homes.items():
            if used := _missing_helpers(by_source.get(source, ())):
                held.setdefault(home.path, {}).update(used)
        return {
            path: helpers.shared_module(
                self.project, path, sorted(used, key=lambda each: each.name)
            )
            for path, used in held.items()
        }


def _needs(pieces: Iterable[Piece]) -> dict[str | Helper, ast.AST]:
    """Each import and helper, with the node that needs it first."""
    found: dict[str | Helper, ast.AST] = {}
    for piece in pieces:
        for need, at in piece.needs.items():
            found[need] = min(found.get(need, at), at, key=position)
    return found


def _missing_helpers(pieces: Sequence[Piece]) -> dict[Helper, ast.AST]:
    return {
        need: at
        for need, at in _needs(pieces).items()
        if isinstance(need, Helper) and not helpers.is_present(pieces[0].edit.source, need)
    }


def _saving_comments(edit: Edit, text: str) -> list[Edit]:
    """Comments inside code that goes away move to above its statement."""
    old = comments_in(edit.source.text[edit.start : edit.end])
    lost = Counter(old) - Counter(comments_in(text)) if old else None
    if not lost:
        return []
    statement = statement_of(edit.node)
    if indent_of(statement) is None:
        raise CannotRewrite("a comment inside it would be lost")
    return [insert_before(statement, lines_of(lost.elements()))]
