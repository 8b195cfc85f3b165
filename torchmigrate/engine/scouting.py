"""Spreads the inspection of a large project over the cores, in bounded memory.

A forked scout inspects one stretch of the files and sends back its notes. Its syntax trees and
all that it worked out about them die with it.
"""

import multiprocessing
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import accumulate, groupby, islice
from multiprocessing.connection import Connection, wait

from torchmigrate.cores import usable_cores
from torchmigrate.engine.inspection import Inspector, Notes
from torchmigrate.engine.parcels import pack, unpack
from torchmigrate.sources.source import Source

Progress = Callable[[int, int], None]

# Below this many bytes of code a fork costs more than it saves; above that, two scouts fill 1 GB.
LEAST_PER_SCOUT = 300_000
MOST_PER_SCOUT = 4_500_000
# Packages differ much in their cost, which more stretches than cores even out.
_MOST_STRETCHES = 10
_LARGEST_SHARE = 0.7


def inspect_all(inspector: Inspector, sources: Sequence[Source], progress: Progress) -> None:
    own, stretches = _divide(sources)
    if stretches:
        inspector.project.words.index()  # Once, for all of them.
    waiting = iter(sorted(stretches, key=_size, reverse=True))
    running = [_Scout(inspector, stretch) for stretch in islice(waiting, usable_cores())]
    reports: dict[Source, Notes | None] = {}
    done = 0
    try:
        for done, source in enumerate(own, start=1):
            inspector.inspect(source)
            progress(done, len(sources))
        while running:
            ready = wait([scout.answer for scout in running])
            scout = next(scout for scout in running if scout.answer in ready)
            parcel = scout.parcel()
            running.remove(scout)
            running += [_Scout(inspector, following) for following in islice(waiting, 1)]
            reports[scout.stretch[0]] = unpack(parcel, inspector.project) if parcel else None
            done += len(scout.stretch)
            progress(done, len(sources))
    finally:
        for scout in running:
            scout.stop()
    for stretch in stretches:
        if notes := reports[stretch[0]]:
            inspector.notes.extend(notes)
        for source in () if notes else stretch:
            inspector.inspect(source)


def _divide(sources: Sequence[Source]) -> tuple[Sequence[Source], list[list[Source]]]:
    """The files for this process, and the scouts' stretches.

    Where a bounded question gives up depends on what was asked before it, so the stretches
    follow from the project alone. That keeps the plan the same on any number of cores.
    """
    total = _size(sources)
    if total < 2 * LEAST_PER_SCOUT or not hasattr(os, "fork"):
        return sources, []
    if total <= MOST_PER_SCOUT and not sources[0].project.is_divided:
        own, *others = _stretches([[source] for source in sources], 2)
        return own, others
    stretches: list[list[Source]] = []
    for package in _grouped(sources, lambda source: source.folder.partition("/")[0]):
        size = _size(package)
        count = max(round(size / MOST_PER_SCOUT), 2 if size > _LARGEST_SHARE * total else 1)
        units = _grouped(package, lambda source: source.district)
        for stretch in _stretches(units if len(units) >= count else [[s] for s in package], count):
            if stretches and _size([*stretches[-1], *stretch]) < min(
                total / _MOST_STRETCHES, MOST_PER_SCOUT
            ):
                stretches[-1] += stretch
            else:
                stretches.append(stretch)
    return [], stretches


def _size(sources: Sequence[Source]) -> int:
    return sum(source.size for source in sources)


def _grouped(sources: Sequence[Source], key: Callable[[Source], str]) -> list[list[Source]]:
    return [list(group) for _, group in groupby(sources, key)]


def _stretches(units: Sequence[list[Source]], count: int) -> list[list[Source]]:
    """Neighbours share their imports, and a district its analysis, so both stay together."""
    sizes = list(map(_size, units))
    whole = sum(sizes) + 1
    found: dict[int, list[Source]] = {}
    for unit, size, end in zip(units, sizes, accumulate(sizes), strict=True):
        found.setdefault((end - size // 2) * count // whole, []).extend(unit)
    return list(found.values())


class _Scout:
    def __init__(self, inspector: Inspector, stretch: Sequence[Source]) -> None:
        self.stretch = stretch
        self.answer, reply = multiprocessing.Pipe(duplex=False)
        context = multiprocessing.get_context("fork")
        self._process = context.Process(target=self._run, args=(inspector, reply))
        self._process.start()
        reply.close()

    def _run(self, inspector: Inspector, reply: Connection) -> None:
        # On any failure the parent does the stretch itself, and meets the error there.
        with suppress(BaseException):
            self.answer.close()
            # An orphan must not go on holding the lock that keeps two runs apart.
            os.closerange(3, reply.fileno())
            inspector.notes = Notes()
            for source in self.stretch:
                inspector.inspect(source)
            reply.send_bytes(pack(inspector.notes))
        os._exit(0)

    def parcel(self) -> bytes | None:
        with self.answer, suppress(EOFError, OSError):
            return self.answer.recv_bytes()
        return None

    def stop(self) -> None:
        self._process.kill()
        self._process.join()
