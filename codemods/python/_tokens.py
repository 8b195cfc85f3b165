"""Splits text that does not parse into statements of tokens.

The standard `tokenize` rejects Python 2's literals and backticks from Python 3.12 on.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from torchmigrate.sources.tokens import STRING

_TOKEN = (
    rf"(?P<skip>#[^\r\n]*|\\(?:\r\n?|\n)|[ \t\f]+)|(?P<newline>\r\n?|\n)"
    rf"|(?P<string>[A-Za-z]{{0,2}}(?:{STRING}))|(?P<number>\.?\d(?:[eE][-+]\d|[\w.])*)"
    r"|(?P<name>\w+)|(?P<operator><>|>>|[-+*/%&|^<>=!:]=|.)"
)
_COMPOUND = {
    "if",
    "elif",
    "else",
    "for",
    "while",
    "try",
    "except",
    "finally",
    "with",
    "def",
    "class",
}


class Token(NamedTuple):
    kind: str
    text: str
    start: int
    end: int
    depth: int
    """How many brackets are open around it. A bracket is outside itself."""


Statement = Sequence[Token]


@lru_cache(maxsize=1)
def statements(text: str) -> list[Statement]:
    """Simple statements, and the headers of compound ones up to their colon."""
    found: list[list[Token]] = [[]]
    depth = lambdas = 0
    for match in re.finditer(_TOKEN, text, re.DOTALL):
        kind, word = str(match.lastgroup), match[0]
        if kind == "skip" or (kind == "newline" and depth):
            continue
        if kind == "newline" or (word == ";" and not depth):
            found.append([])
            lambdas = 0
            continue
        depth = max(0, depth - (word in ")]}"))
        found[-1].append(Token(kind, word, match.start(), match.end(), depth))
        if not depth and word in ("lambda", ":"):
            lambdas += 1 if word == "lambda" else -1
            if lambdas < 0 and found[-1][0].text in _COMPOUND:
                found.append([])
            lambdas = max(lambdas, 0)
        depth += word in "([{"
    return [statement for statement in found if statement]


def word_at(statement: Statement, at: int) -> str:
    return statement[at].text if 0 <= at < len(statement) else ""


def split_at_commas(tokens: Statement, depth: int = 0) -> list[Statement]:
    parts: list[list[Token]] = [[]]
    for token in tokens:
        if token.text == "," and token.depth == depth:
            parts.append([])
        else:
            parts[-1].append(token)
    return list(parts)


def closing(tokens: Statement, opening: int) -> int | None:
    """The index of the bracket that closes the one at an index."""
    depth = tokens[opening].depth
    return next((at for at in range(opening + 1, len(tokens)) if tokens[at].depth <= depth), None)


def starting_with(text: str, word: str) -> Iterator[Statement]:
    if word in text:
        yield from (statement for statement in statements(text) if statement[0].text == word)
