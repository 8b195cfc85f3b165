"""One file of a project: its text, its syntax tree and the offsets that join the two."""

from __future__ import annotations

import ast
import os
import re
import sys
import warnings
from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from torchmigrate.errors import Unreadable
from torchmigrate.sources.document import Document, open_document
from torchmigrate.sources.index import Index
from torchmigrate.sources.lines import LINE_END, line_starts
from torchmigrate.sources.splices import Splice, in_order, spliced

if TYPE_CHECKING:
    from torchmigrate.sources.project import Project

MAX_SOURCE_CHARACTERS = 5_000_000
MAX_NESTING = 500
MAX_FILE_BYTES = 200_000_000
_TOO_DEEP = f"its code nests more deeply than the limit of {MAX_NESTING} levels"


class Repair(NamedTuple):
    """The splices that turn one piece of old syntax into Python 3."""

    start: int
    end: int
    message: str
    splices: Sequence[Splice]


Repairer = Callable[[str], Sequence[Repair]]


def parse(text: str) -> ast.Module:
    with warnings.catch_warnings(action="ignore"):
        return ast.parse(text)


def usual_quote(text: str) -> str:
    doubles = text.count('"') - 3 * text.count('"""')
    return "'" if text.count("'") > doubles else '"'


class Source:
    """Read and parsed on first use. `text` is the document's text after any syntax repairs."""

    def __init__(self, project: Project, path: str) -> None:
        self.project = project
        self.path = path
        self.folder = path.rpartition("/")[0]
        self.top_folder = self.folder.partition("/")[0]
        self.repairs: Mapping[str, Sequence[Repair]] = {}
        self._has_text: dict[str, bool] = {}

    def __repr__(self) -> str:
        return f"Source({self.path!r})"

    @cached_property
    def content(self) -> bytes:
        try:
            with open(f"{self.project.workspace.root}/{self.path}", "rb", buffering=0) as file:
                if os.fstat(file.fileno()).st_size > MAX_FILE_BYTES:
                    raise Unreadable(f"larger than the limit of {MAX_FILE_BYTES:,} bytes")
                return file.readall()
        except OSError as error:
            raise Unreadable(f"cannot read it ({error.strerror})") from error

    @cached_property
    def size(self) -> int:
        """Of its code, roughly: most of a notebook is output."""
        with suppress(Unreadable):
            return len(self.content) // (10 if self.is_notebook else 1)
        return 0

    @cached_property
    def district(self) -> str:
        return self.project.districts[self.folder]

    @cached_property
    def document(self) -> Document:
        return open_document(self.path, self.content)

    @cached_property
    def problem(self) -> Unreadable | None:
        """Why the file cannot be migrated, if it cannot."""
        try:
            self.index  # noqa: B018
        except Unreadable as error:
            return error.with_traceback(None)
        return None

    @cached_property
    def index(self) -> Index:
        self.text = self.document.text
        if len(self.text) > MAX_SOURCE_CHARACTERS:
            raise Unreadable(f"more code than the limit of {MAX_SOURCE_CHARACTERS:,} characters")
        try:
            tree = self._parse_or_repair()
        except (RecursionError, MemoryError) as error:
            raise Unreadable(_TOO_DEEP) from error
        except (SyntaxError, ValueError) as error:
            raise Unreadable(self._describe(error)) from error
        index = Index(tree, self)
        if index.depth > MAX_NESTING:
            raise Unreadable(_TOO_DEEP)
        return index

    def has_text(self, snippet: str) -> bool:
        """Each snippet is searched for once, however many nodes ask."""
        if snippet not in self._has_text:
            self._has_text[snippet] = snippet in self.text
        return self._has_text[snippet]

    def _parse_or_repair(self) -> ast.Module:
        try:
            return parse(self.text)
        except SyntaxError:
            found = {name: find(self.text) for name, find in self.project.repairers.items()}
            self.repairs = {name: repairs for name, repairs in found.items() if repairs}
            self.text = spliced(self.text, self.repair_splices(self.repairs))
            return parse(self.text)

    def _describe(self, error: SyntaxError | ValueError) -> str:
        if not isinstance(error, SyntaxError) or not error.lineno:
            return f"it is not Python source ({error})"
        starts = line_starts(self.text)
        place = self.document.position(
            self.original_offset(starts[min(error.lineno, len(starts)) - 1])
        )
        line = f"cell {place.cell}, line {place.cell_line}" if place.cell else f"line {place.line}"
        unselected = self.project.unselected_repairers
        if needed := [name for name, find in unselected.items() if find(self.text)]:
            return f"syntax error at {line}: {error.msg}. To mend it, select {','.join(needed)} too"
        return (
            f"syntax error at {line}: {error.msg}. If the code is for a Python newer than "
            f"{sys.version_info.major}.{sys.version_info.minor}, run torchmigrate on that one"
        )

    def repair_splices(self, codemods: Mapping[str, Any] | Sequence[str]) -> list[Splice]:
        repairs = [repair for name in codemods for repair in self.repairs.get(name, ())]
        return in_order(splice for repair in repairs for splice in repair.splices)

    def original_offset(self, offset: int) -> int:
        """From an offset into `text` to one into the document's own text."""
        repaired_ends, original_ends = self._repair_ends
        passed = bisect_right(repaired_ends, offset)
        return original_ends[passed - 1] + offset - repaired_ends[passed - 1] if passed else offset

    @cached_property
    def _repair_ends(self) -> tuple[list[int], list[int]]:
        repaired, original, growth = [], [], 0
        for start, end, text in self.repair_splices(self.repairs):
            growth += len(text) - (end - start)
            repaired.append(end + growth)
            original.append(end)
        return repaired, original

    @property
    def tree(self) -> ast.Module:
        return self.index.tree

    @property
    def is_notebook(self) -> bool:
        return self.path.endswith(".ipynb")

    @cached_property
    def is_script(self) -> bool:
        """Whether the file shows that it is meant to be run, though it may be imported too."""
        return self.is_notebook or b"__main__" in self.content or self.content.startswith(b"#!")

    @cached_property
    def line_starts(self) -> list[int]:
        return line_starts(self.text)

    def span(self, node: Any) -> tuple[int, int]:
        """Offsets into `text`, without any brackets around the node or decorators above it."""
        return (
            self._offset(node.lineno, node.col_offset),
            self._offset(node.end_lineno, node.end_col_offset),
        )

    def _offset(self, line: int, utf8_column: int) -> int:
        start = self.line_starts[line - 1]
        head = self.text[start : start + utf8_column]
        if head.isascii():
            return start + utf8_column
        return start + len(head.encode()[:utf8_column].decode(errors="ignore"))

    def text_of(self, node: ast.AST) -> str:
        start, end = self.span(node)
        return self.text[start:end]

    def line_number(self, offset: int) -> int:
        return bisect_right(self.line_starts, offset)

    def line_start(self, offset: int) -> int:
        return self.line_starts[self.line_number(offset) - 1]

    def line_end(self, offset: int) -> int:
        found = LINE_END.search(self.text, offset)
        return found.start() if found else len(self.text)

    def newline_at(self, offset: int) -> str:
        found = LINE_END.search(self.text, offset) or LINE_END.search(self.text)
        return found[0] if found else "\n"

    @cached_property
    def indent_unit(self) -> str:
        opening = r"^(?:class|def|if|for|while|try|with)\b.*:\s*?[\r\n]([ \t]+)[^\s#]"
        found = re.search(opening, self.text, re.MULTILINE)
        return found[1] if found else "    "

    @cached_property
    def quote(self) -> str:
        return usual_quote(self.text)
