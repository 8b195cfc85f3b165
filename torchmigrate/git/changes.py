"""The lines that a pull request touched."""

import codecs
import os
import re
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from torchmigrate.errors import Refusal
from torchmigrate.git.listing import commit_named, untracked_files
from torchmigrate.git.process import query, query_line

_WHOLE_FILE = [(1, 2**31)]
_HEADER = re.compile(
    rb"^diff --git .*\n(?:[^@d+].*\n|d(?!iff ).*\n)*\+\+\+ (?P<path>.*?)\t?$"
    rb"|^@@ -\S+ \+(?P<start>\d+)(?:,(?P<count>\d+))? @@",
    re.MULTILINE,
)


@dataclass(frozen=True)
class Touched:
    """By path, the first and last line of each change, in order."""

    ranges: Mapping[str, Sequence[tuple[int, int]]]

    def __call__(self, path: str, first: int, last: int) -> bool:
        ranges = self.ranges.get(path, ())
        at = bisect_left(ranges, first, key=lambda lines: lines[1])
        return at < len(ranges) and ranges[at][0] <= last


def touched_since(top: Path, ref: str) -> Touched:
    """What differs between the files on disk and the commit where HEAD left `ref`."""
    commit = commit_named(top, ref)
    if not commit:
        raise Refusal(f"--since {ref} names no commit here; check the name, or fetch it first")
    base = query_line(top, "merge-base", commit, "HEAD")
    if not base:
        raise Refusal(f"{ref} and HEAD share no history here; run git fetch --unshallow")
    ranges = {path: list(_WHOLE_FILE) for path in untracked_files(top)}
    diff = query(top, "diff-index", "-U0", "--find-renames", "--no-prefix", base, "--")
    current: list[tuple[int, int]] = []
    for header in _HEADER.finditer(diff):
        if header["path"]:
            current = ranges[_unquoted(header["path"])] = []
            continue
        start, count = int(header["start"]), int(header["count"] or 1)
        # A deletion is an empty range, which only code that spans both of its sides overlaps.
        current.append((start, start + count - 1) if count else (start + 1, start))
    return Touched(ranges)


def _unquoted(name: bytes) -> str:
    if name.startswith(b'"'):
        name = codecs.decode(name[1:-1], "unicode_escape").encode("latin-1")
    return os.fsdecode(name)
