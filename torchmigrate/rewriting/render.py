"""Applies a set of nested edits to one file's text."""

import ast
import re
from bisect import bisect_left
from collections.abc import Callable, Iterable

from torchmigrate.analysis.syntax import block_of, is_compound, parent
from torchmigrate.rewriting.edit import Edit, Helper
from torchmigrate.rewriting.layout import statement_span
from torchmigrate.rewriting.precedence import TUPLE, breaks_line, needed_by, strength_of
from torchmigrate.rewriting.statements import has_code
from torchmigrate.sources.source import Source
from torchmigrate.sources.splices import Splice, spliced

Speller = Callable[[str | Helper, ast.AST], str]

_BARE_NEWLINE = re.compile(r"(?<!\r)\n")
_SPACE_AFTER = re.compile(r"\s*")
_SEMICOLON_AFTER = re.compile(r"[ \t]*;[ \t]*")


class Renderer:
    def __init__(self, source: Source, edits: Iterable[Edit], spell: Speller) -> None:
        self.source = source
        self.spell = spell
        # Outermost first; on one span and layer, a later edit wraps an earlier one.
        self._edits = sorted(edits, key=lambda edit: (-edit.start, edit.end, edit.layer))[::-1]
        self._starts = [edit.start for edit in self._edits]
        self._building: set[Edit] = set()

    def text(self, node: ast.AST) -> str:
        if isinstance(node, ast.stmt) and is_compound(node):
            start, end = statement_span(node)
        else:
            start, end = self.source.span(node)
        return spliced(self.source.text, self.splices(start, end, whole=False), start, end)

    def span(self, start: int, end: int) -> str:
        return spliced(self.source.text, self.splices(start, end), start, end)

    def splices(self, start: int, end: int, whole: bool = True) -> list[Splice]:
        """The outermost edits in a span. Unless `whole`, not those of the statement that it is."""
        built: list[tuple[Edit, str]] = []
        done = start
        for index in range(bisect_left(self._starts, start), bisect_left(self._starts, end)):
            edit = self._edits[index]
            if edit.start < done or edit.end > end or edit in self._building:
                continue
            if whole or not edit.is_statement or edit.start > start:
                built.append((edit, self.build(edit)))
                done = edit.end
        if all(has_code(text) for edit, text in built if edit.is_statement):
            return [self._splice(edit, text, start, end) for edit, text in built]
        return self._closing_gaps(built, start, end)

    def build(self, edit: Edit) -> str:
        self._building.add(edit)
        try:
            text = edit.build(self)
        finally:
            self._building.remove(edit)
        newline = self.source.newline_at(edit.start) if "\n" in text else "\n"
        return text if newline == "\n" else _BARE_NEWLINE.sub(newline, text)

    def _splice(self, edit: Edit, text: str, earliest: int, latest: int) -> Splice:
        """Takes in the brackets that the old expression needed and the new one does not."""
        node, start, end, old = edit.node, edit.start - 1, edit.end + 1, self.source.text
        if start >= earliest and end <= latest and old[start] + old[end - 1 : end] == "()":
            is_apart = not (old[start - 1 : start].isalnum() or old[end : end + 1].isalnum())
            is_node = not edit.is_statement and self.source.span(node) == (edit.start, edit.end)
            if is_apart and is_node and not breaks_line(text):
                needed = needed_by(parent(node), node)
                if TUPLE < strength_of(old[edit.start : edit.end]) < needed <= strength_of(text):
                    return Splice(start, end, text)
        return Splice(edit.start, edit.end, text)

    def _closing_gaps(self, built: list[tuple[Edit, str]], start: int, end: int) -> list[Splice]:
        """Take out the lines of deleted statements, and leave no block empty."""
        gone = {edit.node for edit, text in built if edit.is_statement and not has_code(text)}
        splices: list[Splice] = []
        for edit, text in built:
            splice = self._splice(edit, text, start, end)
            if edit.is_statement and edit.node in gone and (edit.start, edit.end) != (start, end):
                if self._needs_pass(edit.node, gone):
                    splice = splice._replace(text=f"pass  {text}".rstrip())
                elif not text:
                    splice = self._gap(edit, splices[-1].end if splices else start, end)
            splices.append(splice)
        return splices

    def _needs_pass(self, statement: ast.AST, gone: set[ast.AST]) -> bool:
        assert isinstance(statement, ast.stmt)
        block = block_of(statement)
        is_last = statement is block[-1] and not isinstance(parent(statement), ast.Module)
        return is_last and gone.issuperset(block)

    def _gap(self, edit: Edit, earliest: int, latest: int) -> Splice:
        text = self.source.text
        if semicolon := _SEMICOLON_AFTER.match(text, edit.end, latest):
            return Splice(edit.start, semicolon.end(), "")
        opening = edit.start
        while opening > earliest and text[opening - 1].isspace():
            opening -= 1
        if (
            opening > earliest
            and text[opening - 1] == ";"
            and "\n" not in text[opening : edit.start]
        ):
            return Splice(opening - 1, edit.end, "")
        after = _SPACE_AFTER.match(text, edit.end, latest)
        assert after
        if opening == edit.start:
            return Splice(edit.start, after.end(), "")
        line_break = self.source.line_end(opening)
        above = text.count("\n", opening, edit.start)
        if above <= after[0].count("\n") or after.end() == len(text):
            return Splice(min(line_break, edit.start), edit.end, "")
        # More blank lines above than below: those are the ones to keep.
        return Splice(self.source.line_start(edit.start), self.source.line_start(after.end()), "")
