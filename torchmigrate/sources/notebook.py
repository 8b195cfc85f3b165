"""A Jupyter notebook as one Python module: its code cells in order, with a comment between them."""

import codecs
import re
from bisect import bisect_right
from functools import cached_property
from itertools import accumulate

from torchmigrate.errors import Unreadable
from torchmigrate.plan import Position
from torchmigrate.sources.lines import LINE_END, line_and_column, line_around, line_starts
from torchmigrate.sources.notebook_cell import Cell
from torchmigrate.sources.notebook_json import StoredCell, code_cells


class Notebook:
    """An `.ipynb` file. An edit changes the source of its own cell, and no other byte."""

    def __init__(self, content: bytes) -> None:
        self._bom = codecs.BOM_UTF8 if content.startswith(codecs.BOM_UTF8) else b""
        try:
            self._file = content.decode("utf-8-sig")
        except UnicodeError as error:
            raise Unreadable(f"cannot decode it ({error}); save it as UTF-8") from error
        stored_cells = code_cells(self._file)
        sources = " ".join(stored.source for stored in stored_cells)
        line_end = LINE_END.search(sources)
        newline = line_end[0] if line_end else "\n"
        stem = "_ipy" + "y" * max(map(len, re.findall("(?<=_ip)y+", sources)), default=0)
        cells = [(stored, Cell(stored.source, stem, newline)) for stored in stored_cells]
        self.unread = [f"cell {at.number} {cell.problem}" for at, cell in cells if cell.problem]
        self._cells = [(stored, cell) for stored, cell in cells if cell.text]
        self._boundary = f"# {stem} cell{newline}"
        self.text = self._boundary.join(cell.text for _, cell in self._cells)

    def encode(self, text: str) -> bytes:
        parts, position = [], 0
        for (stored, cell), cell_text in zip(self._cells, self._split(text), strict=True):
            try:
                source = cell.restore(cell_text)
            except Unreadable as error:
                raise Unreadable(f"after the edit, cell {stored.number} {error}") from error
            if source != stored.source:
                parts += [self._file[position : stored.start], stored.spell(source)]
                position = stored.end
        return self._bom + "".join([*parts, self._file[position:]]).encode()

    def position(self, offset: int) -> Position:
        if not self._cells:
            return Position(1, 1)
        stored, offset = self._in_cell(offset)
        line, column = line_and_column(self._file_starts, stored.file_offset(offset))
        cell_line, _ = line_and_column(line_starts(stored.source), offset)
        return Position(line, column, stored.number, cell_line)

    def line_at(self, offset: int) -> str:
        if not self._cells:
            return ""
        stored, offset = self._in_cell(offset)
        return line_around(stored.source, line_starts(stored.source), offset)

    def _split(self, text: str) -> list[str]:
        texts = text.split(self._boundary) if text or self._cells else []
        # A boundary that was indented or joined to a line leaves a cell without its line end.
        if len(texts) != len(self._cells) or any(part[-1:] not in "\r\n" for part in texts[:-1]):
            raise Unreadable("the edit would cross the boundary between two cells")
        return texts

    def _in_cell(self, offset: int) -> tuple[StoredCell, int]:
        index = bisect_right(self._cell_starts, offset) - 1
        stored, cell = self._cells[index]
        return stored, cell.source_offset(offset - self._cell_starts[index])

    @cached_property
    def _cell_starts(self) -> list[int]:
        lengths = (len(cell.text) + len(self._boundary) for _, cell in self._cells[:-1])
        return list(accumulate(lengths, initial=0))

    @cached_property
    def _file_starts(self) -> list[int]:
        return line_starts(self._file)
