"""Spreads the inspection of a large project over the cores, in bounded memory.

A forked scout inspects one stretch of the files and sends back its notes. Its syntax trees and
all that it worked out about them die with it.
"""

import multiprocessing
import os
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import accumulate, groupby, islice
from multiprocessing.connection import Connection

from torchmigrate.cores import usable_cores
from torchmigrate.engine.inspection import Inspector, Notes
from torchmigrate.engine.parcels import pack, unpack
from torchmigrate.sources.project import Project
from torchmigrate.sources.source import Source

Progress = Callable[[int, int], None]

# Below this many bytes of code a fork costs more than it saves; above that, two scouts fill 1 GB.
LEAST_PER_SCOUT = 300_000
MOST_PER_SCOUT = 4_500_000
# Districts differ much in their cost, which more stretches than cores even out.
_USUAL_STRETCHES = 4


def inspect_all(inspector: Inspector, sources: Sequence[Source], progress: Progress) -> None:
    own, stretches, at_once = _divide(sources)
    if stretches:
        inspector.project.words.index()  # Once, for all of them.
    waiting = iter(stretches)
    running = deque(_Scout(inspector, stretch) for stretch in islice(waiting, at_once))
    done = 0
    try:
        for done, source in enumerate(own, start=1):
            inspector.inspect(source)
            progress(done, len(sources))
        while running:
            notes = running[0].notes(inspector.project)
            stretch = running.popleft().stretch
            running.extend(_Scout(inspector, following) for following in islice(waiting, 1))
            if notes:
                inspector.notes.extend(notes)
            for source in () if notes else stretch:
                inspector.inspect(source)
            done += len(stretch)
            progress(done, len(sources))
    finally:
        for scout in running:
            scout.stop()


def _divide(sources: Sequence[Source]) -> tuple[Sequence[Source], list[list[Source]], int]:
    """The files for this process, the scouts' stretches, and how many scouts run at once.

    Where a bounded question gives up depends on what was asked before it, so the stretches
    follow from the project alone. That keeps the plan the same on any number of cores.
    """
    total = sum(source.size for source in sources)
    if total < 2 * LEAST_PER_SCOUT or not hasattr(os, "fork"):
        return sources, [], 0
    districts = [list(group) for _, group in groupby(sources, key=lambda source: source.district)]
    is_huge = total > _USUAL_STRETCHES * MOST_PER_SCOUT
    usual = max(2, min(len(districts), _USUAL_STRETCHES))
    count = -(-total // MOST_PER_SCOUT) if is_huge else usual
    stretches = _stretches(districts if len(districts) >= count else [[s] for s in sources], count)
    return ([], stretches, usable_cores()) if is_huge else (stretches[0], stretches[1:], count - 1)


def _stretches(units: Sequence[list[Source]], count: int) -> list[list[Source]]:
    """Neighbours share their imports, and a district its analysis, so both stay together."""
    sizes = [sum(source.size for source in unit) for unit in units]
    whole = sum(sizes) + 1
    found: dict[int, list[Source]] = {}
    for unit, size, end in zip(units, sizes, accumulate(sizes), strict=True):
        found.setdefault((end - size // 2) * count // whole, []).extend(unit)
    return list(found.values())


class _Scout:
    def __init__(self, inspector: Inspector, stretch: Sequence[Source]) -> None:
        self.stretch = stretch
        self._answer, reply = multiprocessing.Pipe(duplex=False)
        context = multiprocessing.get_context("fork")
        self._process = context.Process(target=self._run, args=(inspector, reply))
        self._process.start()
        reply.close()

    def _run(self, inspector: Inspector, reply: Connection) -> None:
        # On any failure the parent does the stretch itself, and meets the error there.
        with suppress(BaseException):
            self._answer.close()
            # An orphan must not go on holding the lock that keeps two runs apart.
            os.closerange(3, reply.fileno())
            inspector.notes = Notes()
            for source in self.stretch:
                inspector.inspect(source)
            reply.send_bytes(pack(inspector.notes))
        os._exit(0)

    def notes(self, project: Project) -> Notes | None:
        notes: Notes | None = None
        with self._answer, suppress(EOFError, OSError):
            notes = unpack(self._answer.recv_bytes(), project)
        return notes

    def stop(self) -> None:
        self._process.kill()
        self._process.join()
