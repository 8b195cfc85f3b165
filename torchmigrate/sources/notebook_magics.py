"""Finds IPython's own syntax in a cell: `%magic`, `!shell`, `x = !shell` and `object?`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

_TOKEN = re.compile(
    r"""
      \#[^\r\n]*
    | (?P<triple>'''|\"\"\") (?:\\.|(?!(?P=triple)).)*+ (?P=triple)?
    | (?P<quote>['"]) (?:\\\r\n|\\.|(?!(?P=quote))[^\r\n])*+ (?P=quote)?
    | \\(?:\r\n?|\n)
    | (?P<open>[(\[{]) | (?P<close>[)\]}]) | (?P<end>\r\n?|\n)
    | (?<![=!<>])=[ \t]*(?P<assigned>!|%(?=[^\W\d]))
    """,
    re.VERBOSE | re.DOTALL,
)
_ESCAPED = re.compile(r"[ \t]*+(?P<escape>[%!?,;/]|[\w.*\[\]-]++\?\??[ \t]*(?![^\r\n]))")
_REST_OF_LINE = re.compile(r"(?:\\(?:\r\n?|\n)|[^\r\n])*+")
_RUNS_PYTHON = re.compile(
    r"%(?:time|(?:timeit|memit)(?:[ \t]+-(?:[nrp][ \t]*\d+|[tcqo]+))*"
    r"|prun(?:[ \t]+-(?:[lsTD][ \t]*\S+|[rq]+))*)[ \t]+(?=[^\s#%!-])"
)


class Kind(Enum):
    STATEMENT = auto()
    VALUE = auto()
    """The right side of an assignment."""
    PREFIX = auto()
    """`%time` and its like, up to the Python statement that they run."""


@dataclass(frozen=True)
class Magic:
    kind: Kind
    start: int
    end: int
    line_end: int


def find_magics(source: str, start: int) -> Iterator[Magic]:
    """As in IPython, a magic starts a logical line or follows `=` outside brackets."""
    position, depth, at_line_start = start, 0, True
    while True:
        if at_line_start and (escaped := _ESCAPED.match(source, position)):
            magic = _magic_at(source, escaped.start("escape"), Kind.STATEMENT)
            yield magic
            position = magic.line_end
        token = _TOKEN.search(source, position)
        if not token:
            return
        position = token.end()
        depth = max(0, depth + bool(token["open"]) - bool(token["close"]))
        at_line_start = bool(token["end"]) and not depth
        if token["assigned"] and not depth:
            magic = _magic_at(source, token.start("assigned"), Kind.VALUE)
            yield magic
            position = magic.line_end


def _magic_at(source: str, start: int, kind: Kind) -> Magic:
    rest = _REST_OF_LINE.match(source, start)
    assert rest
    if kind is Kind.STATEMENT and (prefix := _RUNS_PYTHON.match(source, start)):
        return Magic(Kind.PREFIX, start, prefix.end(), rest.end())
    return Magic(kind, start, rest.end(), rest.end())
