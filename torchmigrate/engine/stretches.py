"""Divides a project's files among the processes that inspect them."""

import os
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import accumulate, groupby
from operator import attrgetter

from torchmigrate.sources.source import Source

# Below this many bytes of code a fork costs more than it saves; above that, two scouts near 1 GB.
LEAST_PER_SCOUT = 300_000
MOST_PER_SCOUT = 3_500_000
# Packages differ much in their cost, which more stretches than cores even out.
_MOST_STRETCHES = 10
_LARGEST_SHARE = 0.7
_SHARE_OF_USERS = 0.1
_EFFORT_WITH_TORCH = 4


def divide(sources: Sequence[Source]) -> tuple[Sequence[Source], list[list[Source]]]:
    """The files for this process, and the scouts' stretches.

    Where a bounded question gives up depends on what was asked before it, so the stretches
    follow from the project alone. That keeps the plan the same on any number of cores.
    """
    total = size_of(sources)
    if total < 2 * LEAST_PER_SCOUT or not hasattr(os, "fork"):
        return sources, []
    if total <= MOST_PER_SCOUT and not sources[0].project.is_divided:
        own, *others = _stretches([[source] for source in sources], 2, _effort)
        return own, others
    stretches: list[list[Source]] = []
    for package in _packages(sources):
        size = size_of(package)
        count = max(round(size / MOST_PER_SCOUT), 2 if size > _LARGEST_SHARE * total else 1)
        units = [list(unit) for _, unit in groupby(package, attrgetter("district"))]
        for stretch in _stretches(units if len(units) >= count else [[s] for s in package], count):
            if stretches and size_of([*stretches[-1], *stretch]) < min(
                total / _MOST_STRETCHES, MOST_PER_SCOUT
            ):
                stretches[-1] += stretch
            else:
                stretches.append(stretch)
    return [], stretches


def fit_in_memory(stretches: Sequence[Sequence[Source]]) -> bool:
    """Whether they may be inspected at once. More cores must not mean more memory."""
    return len(stretches) <= 2 or sum(map(size_of, stretches)) <= 2 * MOST_PER_SCOUT


def size_of(sources: Sequence[Source]) -> int:
    return sum(source.size for source in sources)


def _packages(sources: Sequence[Source]) -> list[list[Source]]:
    """The top folders, each joined to a larger one that much of it uses, as tests do."""
    folders: dict[str, list[Source]] = {}
    for source in sources:
        folders.setdefault(source.top_folder, []).append(source)
    packages = []
    hosts: dict[str, list[Source]] = {}
    for top in sorted(folders, key=lambda top: -size_of(folders[top])):
        if top not in hosts:
            packages.append(hosts.setdefault(top, []))
        hosts[top] += folders[top]
        users = Counter(user.top_folder for user, _ in sources[0].project.containing(top))
        for other, count in users.items():
            if other in folders and count > _SHARE_OF_USERS * len(folders[other]):
                hosts.setdefault(other, hosts[top])
    return packages


def _effort(sources: Sequence[Source]) -> int:
    """Most questions arise in the files that use torch."""
    return sum(
        it.size * (_EFFORT_WITH_TORCH if it.size and b"torch" in it.content else 1)
        for it in sources
    )


def _stretches(
    units: Sequence[list[Source]], count: int, measure: Callable[[Sequence[Source]], int] = size_of
) -> list[list[Source]]:
    """Neighbours share their imports, and a district its analysis, so both stay together."""
    sizes = list(map(measure, units))
    whole = sum(sizes) + 1
    found: dict[int, list[Source]] = {}
    for unit, size, end in zip(units, sizes, accumulate(sizes), strict=True):
        found.setdefault((end - size // 2) * count // whole, []).extend(unit)
    return list(found.values())
