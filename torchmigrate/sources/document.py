"""A file as Python text, and the way back from edited text to the file's bytes."""

import io
import tokenize
from collections.abc import Sequence
from functools import cached_property
from typing import Protocol

from torchmigrate.errors import Unreadable
from torchmigrate.plan import Position
from torchmigrate.sources.lines import line_and_column, line_around, line_starts


class Document(Protocol):
    @property
    def text(self) -> str:
        """Python source, with the file's own line ends."""

    @property
    def unread(self) -> Sequence[str]:
        """A reason for each piece of code in the file that had to be left out of `text`."""

    def encode(self, text: str) -> bytes:
        """The file's content once its Python source is `text`. May raise `Unreadable`."""

    def position(self, offset: int) -> Position:
        """Where an offset into `text` lies in the file."""

    def line_at(self, offset: int) -> str:
        """The line of source around an offset into `text`, as the user wrote it."""


class Script:
    """A `.py` file."""

    unread: Sequence[str] = ()

    def __init__(self, content: bytes) -> None:
        try:
            self._encoding, _ = tokenize.detect_encoding(io.BytesIO(content).readline)
            self.text = content.decode(self._encoding)
        except (SyntaxError, UnicodeError, LookupError) as error:
            raise Unreadable(f"cannot decode it ({error}); save it as UTF-8") from error

    def encode(self, text: str) -> bytes:
        return text.encode(self._encoding)

    def position(self, offset: int) -> Position:
        return Position(*line_and_column(self._starts, offset))

    def line_at(self, offset: int) -> str:
        return line_around(self.text, self._starts, offset)

    @cached_property
    def _starts(self) -> list[int]:
        return line_starts(self.text)


def open_document(path: str, content: bytes) -> Document:
    if not path.endswith(".ipynb"):
        return Script(content)
    from torchmigrate.sources.notebook import Notebook

    return Notebook(content)
