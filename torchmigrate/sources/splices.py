"""Plain text replacements."""

from collections.abc import Iterable
from typing import NamedTuple


class Splice(NamedTuple):
    start: int
    end: int
    text: str


def spliced(text: str, splices: Iterable[Splice], start: int = 0, end: int | None = None) -> str:
    """`text[start:end]` with the splices applied. They are in order and do not overlap."""
    pieces = []
    for splice in splices:
        pieces += [text[start : splice.start], splice.text]
        start = splice.end
    return "".join([*pieces, text[start:end]])


def in_order(splices: Iterable[Splice]) -> list[Splice]:
    """Sorted by place. Insertions at one place keep the order that they came in."""
    return sorted(splices, key=lambda splice: (splice.start, splice.end))
