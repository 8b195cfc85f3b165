"""One cell as plain Python, with a placeholder for each magic, and the way back."""

import ast
import re
import warnings
from bisect import bisect_right
from dataclasses import replace

from torchmigrate.errors import Unreadable
from torchmigrate.sources.notebook_magics import Kind, Magic, find_magics

_COMMENTS = r"(?:[ \t]*+(?:#[^\r\n]*+)?[\r\n])*+"
_PYTHON_CELL_MAGICS = re.compile(
    rf"(?:{_COMMENTS}[ \t]*%%(?:time|timeit|capture|prun|debug|memit)\b[^\r\n]*(?:\r\n?|\n|\Z))*"
)
_CELL_MAGIC = re.compile(rf"{_COMMENTS}[ \t]*(%%\w[^\r\n]*)")
_INDENTED = re.compile(rf"{_COMMENTS}[ \t]+[^\s#]")
_AUTOMAGIC = re.compile(r"\s*(?:pip|conda|cd|ls|cat|cp|mv|rm|mkdir|run|env|matplotlib) .*\s*")
_OLD_PYTHON = re.compile(
    r"""\b(?:print|exec)\b\s*[^\s(=.]|\bprint\s*\(.*\)\s*[^\s#]|\basync\b|\bexcept\b.*,"""
    r"""|\braise\b.*,|<>|\b\d+L\b|(?<![\w.])0\d|\bur['"]|\blambda\s*\(|\bdef .*[(,]\s*\("""
)


class Cell:
    """`text` ends in a line end, or is empty if the cell holds no Python that could ever run.

    Placeholders start with `stem`, which occurs nowhere in the notebook.
    """

    def __init__(self, source: str, stem: str, newline: str) -> None:
        self.source = source
        self.text = ""
        self.problem = ""
        """Why code that may be meant as Python is not in `text`."""
        self._stem = stem
        self._newline = newline
        header = _PYTHON_CELL_MAGICS.match(source)
        self._header = header[0] if header else ""
        # IPython accepts a cell that is indented as a whole.
        indented = _INDENTED.match(source, len(self._header))
        self._opening = f"if {stem}:{newline}" if indented else ""
        self._magics: list[Magic] = []
        self._anchors: list[tuple[int, int]] = []
        self._error: SyntaxError | None = None
        if other := _CELL_MAGIC.match(source, len(self._header)):
            if other[1].rstrip().endswith(".py") or other[1].startswith("%%python"):
                self.problem = f"runs outside the notebook ({other[1].strip()})"
        elif source[len(self._header) :].strip():
            self._read()

    def source_offset(self, offset: int) -> int:
        """Where an offset into `text` lies in `source`."""
        index = max(bisect_right(self._anchors, offset, key=lambda anchor: anchor[0]) - 1, 0)
        in_text, in_source = self._anchors[index]
        following = self._anchors[index + 1 : index + 2]
        limit = following[0][1] if following else len(self.source)
        return min(in_source + max(offset - in_text, 0), limit)

    def restore(self, text: str) -> str:
        """The cell's source once its Python is `text`."""
        if text == self.text:
            return self.source
        body = text.replace(self._opening, "", 1).removesuffix(self._newline)
        for index, magic in enumerate(self._magics):
            body = self._unmask(body, index, magic)
        # Blank lines that set new code apart are of no use at the edge of a cell.
        if not self.source.startswith(("\r", "\n"), len(self._header)):
            body = body.lstrip("\r\n")
        if not self.source.endswith(("\r", "\n")):
            body = body.rstrip("\r\n")
        edited = Cell(self._header + body, self._stem, self._newline)
        newly_indented = edited._opening and not self._opening
        if (edited._error and not self._error) or newly_indented or self._stem in body:
            raise Unreadable("would no longer stand on its own")
        if [magic.kind for magic in edited._magics] != [magic.kind for magic in self._magics]:
            raise Unreadable("would have a magic in the middle of a statement")
        return edited.source

    def _read(self) -> None:
        magics = find_magics(self.source, len(self._header))
        self._magics = [self._checked(magic) for magic in magics]
        text = self._mask()
        self._error = _syntax_error(text)
        if not self._error or _is_old_python(self._error):
            self.text = text
        elif not _AUTOMAGIC.fullmatch(self.source):
            self.problem = f"is not valid Python ({self._error.msg})"

    def _checked(self, magic: Magic) -> Magic:
        """Hides all of a `%time` line unless what it runs is plain Python."""
        if magic.kind is Kind.PREFIX and _syntax_error(self.source[magic.end : magic.line_end]):
            return replace(magic, kind=Kind.STATEMENT, end=magic.line_end)
        return magic

    def _mask(self) -> str:
        text, position = self._opening, len(self._header)
        for index, magic in enumerate(self._magics):
            self._anchors.append((len(text), position))
            text += self.source[position : magic.start]
            self._anchors.append((len(text), magic.end))
            text += self.source[magic.end : magic.line_end] + self._placeholder(index, magic)
            position = magic.line_end
        self._anchors.append((len(text), position))
        return text + self.source[position:] + self._newline

    def _placeholder(self, index: int, magic: Magic) -> str:
        """A comment where one will do, so that the imports after it still lead the module."""
        name = f"{self._stem}{index}_"
        if magic.kind is Kind.PREFIX:
            return f"  #{name}"
        at_margin = self.source[magic.start - 1 : magic.start] in ("", "\r", "\n")
        return f"#{name}" if at_margin and magic.kind is Kind.STATEMENT else name

    def _unmask(self, body: str, index: int, magic: Magic) -> str:
        written = self.source[magic.start : magic.end]
        before, found, after = body.partition(self._placeholder(index, magic))
        if not found or after[:1] not in ("", "\r", "\n"):
            raise Unreadable(f"would lose or change its line `{written.splitlines()[0].strip()}`")
        if magic.kind is not Kind.PREFIX:
            return before + written + after
        joined = re.sub(r"\\(?:\r\n?|\n)", lambda continuation: "_" * len(continuation[0]), before)
        line = joined[max(joined.rfind("\n"), joined.rfind("\r")) + 1 :]
        start = len(before) - len(line.lstrip())
        return before[:start] + written + before[start:] + after


def _syntax_error(text: str) -> SyntaxError | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(text)
    except SyntaxError as error:
        return error
    except (ValueError, RecursionError, MemoryError) as error:
        return SyntaxError(str(error) or "too deeply nested")
    return None


def _is_old_python(error: SyntaxError) -> bool:
    """Such a cell once ran, so the notebook cannot be understood without it."""
    return isinstance(error, TabError) or bool(_OLD_PYTHON.search(error.text or ""))
