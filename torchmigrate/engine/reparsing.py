"""Checks that a file still parses once it is edited."""

import ast
from bisect import bisect_left
from collections.abc import Iterator, Sequence

from torchmigrate.sources.source import Source, parse
from torchmigrate.sources.splices import Splice, in_order, spliced

_STAND_IN = "def _(): pass"


def check_syntax(source: Source, splices: Sequence[Splice]) -> None:
    """Raises SyntaxError. The functions that no splice touches are left out, as they did parse."""
    try:
        parse(spliced(source.text, in_order([*splices, *_stand_ins(source, splices)])))
    except SyntaxError:
        # A stand-in cannot be continued, as its function can. The whole text has the last word.
        parse(spliced(source.text, splices))


def _stand_ins(source: Source, splices: Sequence[Splice]) -> Iterator[Splice]:
    statements = list(source.tree.body)
    for statement in statements:
        if isinstance(statement, ast.ClassDef):
            statements += statement.body
        elif isinstance(statement, ast.FunctionDef):
            start, end = source.span(statement)
            # A splice just before `def` could indent it, or put it into a comment.
            before = source.line_start(start) - len("\r\n")
            following = bisect_left(splices, before, key=lambda splice: splice.end)
            if following == len(splices) or splices[following].start > end:
                yield Splice(start, end, _STAND_IN)
