"""The lines that a pull request touched."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from torchmigrate.errors import Refusal
from torchmigrate.git.diffs import read_hunks
from torchmigrate.git.listing import commit_given, untracked_files
from torchmigrate.git.process import query, query_line
from torchmigrate.sources.workspace import SOURCE_SUFFIXES

_DIFF = ("diff-index", "-U0", "--find-renames", "--no-prefix")
_WHOLE_FILE = range(1, 2**31)


@dataclass(frozen=True)
class Touched:
    """By path, the changed lines in order. Only code that spans a deletion overlaps that."""

    ranges: Mapping[str, Sequence[range]]

    def __call__(self, path: str, first: int, last: int) -> bool:
        ranges = self.ranges.get(path, ())
        at = bisect_right(ranges, first, key=lambda lines: lines.stop)
        return at < len(ranges) and ranges[at].start <= last


def touched_since(top: Path, ref: str) -> Touched:
    """What differs between the files on disk and the commit where HEAD left `ref`."""
    commit = commit_given(top, "--since", ref)
    base = query_line(top, "merge-base", commit, "HEAD")
    if not base:
        raise Refusal(f"{ref} and HEAD share no history here; run git fetch --unshallow")
    diff = query(top, *_DIFF, base)
    # Sources go again as text, since attributes often call notebooks binary.
    diff += query(top, *_DIFF, "--text", base, "--", *(f"*{suffix}" for suffix in SOURCE_SUFFIXES))
    changed = {path: [hunk.new for hunk in hunks] for path, hunks in read_hunks(diff).items()}
    return Touched(changed | {path: [_WHOLE_FILE] for path in untracked_files(top)})
