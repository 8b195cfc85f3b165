"""Divides a very large project, so that no question leads through all of it.

Code is always followed into what it imports. Who uses it is looked for only in its own district;
to the other districts it is a library, with callers that cannot be seen.
"""

import posixpath
from collections import Counter
from collections.abc import Mapping

MAX_DISTRICT_BYTES = 4_000_000


def districts(sizes: Mapping[str, int]) -> dict[str, str]:
    """For each folder, given the bytes directly in it, the highest one above it that is small."""
    totals: Counter[str] = Counter()
    for folder, size in sizes.items():
        totals.update(dict.fromkeys(_upwards(folder), size))
    return {
        folder: [folder, *(up for up in _upwards(folder) if totals[up] <= MAX_DISTRICT_BYTES)][-1]
        for folder in sizes
    }


def _upwards(folder: str) -> list[str]:
    return [folder, *_upwards(posixpath.dirname(folder))] if folder else [folder]
