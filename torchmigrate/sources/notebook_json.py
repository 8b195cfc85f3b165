"""Finds the code cells in a notebook's JSON text, and spells new source the way the file does."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from torchmigrate.errors import NotPython, Unreadable

_DECODER = json.JSONDecoder()
_PUNCTUATION = re.compile(r"[\s,:]*")
_STRING = re.compile(r'"((?:[^"\\]++|\\.)*+)"')
_STRING_LINE = re.compile(r"(?=.)(?:[^\\]++|\\[^n])*+(?:\\n)?")
_CHARACTER = re.compile(r"(?i:\\ud[89ab]..\\ud[c-f]..)|\\u....|\\?.")


@dataclass(frozen=True)
class _Piece:
    """One string of a list, or one line of a single string. Offsets leave out the quotes."""

    start: int
    end: int
    text: str


@dataclass(frozen=True)
class StoredCell:
    """A code cell. `start` and `end` enclose the JSON value that holds its source."""

    number: int
    source: str
    file: str
    start: int
    end: int

    def file_offset(self, offset: int) -> int:
        """Where an offset into `source` lies in the file."""
        for piece in self._pieces:
            if offset < len(piece.text):
                return list(_CHARACTER.finditer(self.file, piece.start, piece.end))[offset].start()
            offset -= len(piece.text)
        return self._pieces[-1].end

    def spell(self, source: str) -> str:
        """The JSON value for a new source, differing from the old only in the changed lines."""
        if not source:
            return self.file[self.start] + self.file[self.end - 1]
        pieces = self._pieces
        known = {piece.text: self.file[piece.start : piece.end] for piece in pieces}
        letters = {_decode(raw): raw for raw in _CHARACTER.findall("".join(known.values()))}
        lines = source.splitlines(keepends=True)
        if not pieces[-1].text and source.endswith("\n"):  # VS Code ends such a list with "".
            lines.append("")
        spelled = (
            known.get(line) or "".join(letters.get(c) or json.dumps(c)[1:-1] for c in line)
            for line in lines
        )
        opening = self.file[self.start : pieces[0].start]
        return opening + self._joint.join(spelled) + self.file[pieces[-1].end : self.end]

    @property
    def _joint(self) -> str:
        """What stands between two lines."""
        first, *others = self._pieces
        if others:
            return self.file[first.end : others[0].start]
        if self.file[self.start] == '"':
            return ""
        return '",' + self.file[self.start + 1 : first.start]

    @cached_property
    def _pieces(self) -> list[_Piece]:
        if self.file[self.start] == '"':
            lines = _STRING_LINE.finditer(self.file, self.start + 1, self.end - 1)
            spans = [line.span() for line in lines]
        else:
            spans = [string.span(1) for string in _STRING.finditer(self.file, self.start, self.end)]
        return [_Piece(start, end, _decode(self.file[start:end])) for start, end in spans]


def code_cells(file: str) -> list[StoredCell]:
    """The code cells of a notebook of format 3 or 4, numbered among all its cells."""
    try:
        notebook = json.loads(file)
    except (ValueError, RecursionError) as error:
        raise Unreadable(f"it is not valid JSON ({error}); repair or restore it") from error
    try:
        _require_python(notebook.get("metadata") or {})
        return list(_code_cells(file, notebook))
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise Unreadable("it is not a notebook of format 3 or 4; save it with Jupyter") from error


def _require_python(metadata: dict[str, Any]) -> None:
    language = (
        (metadata.get("kernelspec") or {}).get("language")
        or (metadata.get("language_info") or {}).get("name")
        or metadata.get("language")
        or "python"
    )
    if "python" not in language.lower():
        raise NotPython(f"its kernel runs {language}, not Python")


def _code_cells(file: str, notebook: dict[str, Any]) -> Iterator[StoredCell]:
    top = _members(file, file.index("{"))
    if "cells" in notebook:
        key, lists = "source", [top["cells"]]
    else:
        sheets = _items(file, top["worksheets"].start)
        key, lists = "input", [_members(file, sheet.start)["cells"] for sheet in sheets]
    cells = (cell for cell_list in lists for cell in _items(file, cell_list.start))
    for number, cell in enumerate(cells, 1):
        if cell.value["cell_type"] == "code" and cell.value.get(key):
            source = _members(file, cell.start)[key]
            if not isinstance(source.value, str | list):
                raise TypeError(key)
            yield StoredCell(number, "".join(source.value), file, source.start, source.end)


@dataclass(frozen=True)
class _Value:
    value: Any
    start: int
    end: int


def _items(file: str, start: int) -> Iterator[_Value]:
    """The values of the array at `start`; for an object, its keys and values in turn."""
    if file[start] not in "[{":
        raise TypeError(file[start])
    end = start + 1
    while (gap := _PUNCTUATION.match(file, end)) and file[gap.end()] not in "]}":
        value, end = _DECODER.raw_decode(file, gap.end())
        yield _Value(value, gap.end(), end)


def _members(file: str, start: int) -> dict[str, _Value]:
    items = _items(file, start)
    return {key.value: value for key, value in zip(items, items, strict=True)}


def _decode(raw: str) -> str:
    return str(json.loads(f'"{raw}"')) if "\\" in raw else raw
