"""A file as Python text, and the way back from edited text to the file's bytes."""

import io
import re
import tokenize
from bisect import bisect_right
from functools import cached_property
from typing import Protocol

from torchmigrate.errors import Unreadable
from torchmigrate.plan import Position

LINE_END = re.compile(r"\r\n?|\n")


class Document(Protocol):
    @property
    def text(self) -> str:
        """Python source, with the file's own line ends."""

    def encode(self, text: str) -> bytes:
        """The file's content once its Python source is `text`."""

    def position(self, offset: int) -> Position:
        """Where an offset into `text` lies in the file."""

    def line_at(self, offset: int) -> str:
        """The line of source around an offset into `text`, as the user wrote it."""


class Script:
    """A `.py` file."""

    def __init__(self, content: bytes) -> None:
        try:
            self._encoding, _ = tokenize.detect_encoding(io.BytesIO(content).readline)
            self.text = content.decode(self._encoding)
        except (SyntaxError, UnicodeError, LookupError) as error:
            raise Unreadable(f"cannot decode it ({error}); save it as UTF-8") from error

    def encode(self, text: str) -> bytes:
        return text.encode(self._encoding)

    def position(self, offset: int) -> Position:
        line = bisect_right(self._starts, offset)
        return Position(line, offset - self._starts[line - 1] + 1)

    def line_at(self, offset: int) -> str:
        start = self._starts[bisect_right(self._starts, offset) - 1]
        end = LINE_END.search(self.text, start)
        return self.text[start : end.start() if end else None]

    @cached_property
    def _starts(self) -> list[int]:
        return line_starts(self.text)


def line_starts(text: str) -> list[int]:
    """Offsets of the lines as Python counts them: `str.splitlines` also breaks at form feeds."""
    return [0, *(end.end() for end in LINE_END.finditer(text))]


def open_document(path: str, content: bytes) -> Document:
    return Script(content)
