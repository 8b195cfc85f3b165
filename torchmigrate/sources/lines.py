"""Lines as Python counts them: `str.splitlines` also breaks at form feeds."""

import io
import re
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

LINE_END = re.compile(r"\r\n?|\n")


def line_starts(text: str) -> list[int]:
    starts = [0, *accumulate(map(len, io.StringIO(text, newline="")))]
    return starts[:-1] if text and text[-1] not in "\r\n" else starts


def line_and_column(starts: Sequence[int], offset: int) -> tuple[int, int]:
    """Both count from 1."""
    line = bisect_right(starts, offset)
    return line, offset - starts[line - 1] + 1


def line_around(text: str, starts: Sequence[int], offset: int) -> str:
    start = starts[bisect_right(starts, offset) - 1]
    end = LINE_END.search(text, start)
    return text[start : end.start() if end else None]
