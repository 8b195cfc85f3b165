"""Spreads the inspection of a large project over the cores, in bounded memory.

Nearly all the questions that codemods ask lead to no fix. A forked scout asks them about one
stretch of the files and sends back only its findings and the numbers of the jobs that gave a
fix. Fixes hold syntax trees, so this process repeats those few jobs; the scout's trees die with it.
"""

import multiprocessing
import os
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import accumulate, groupby, islice
from multiprocessing.connection import Connection
from typing import NamedTuple

from torchmigrate.engine.inspection import Inspector
from torchmigrate.plan import Finding, Skipped
from torchmigrate.sources.source import Source

Progress = Callable[[int, int], None]

# Below this many bytes of code a fork costs more than it saves; above that, its trees need 250 MB.
LEAST_PER_SCOUT = 300_000
MOST_PER_SCOUT = 6_000_000
_OWN_SHARE = 0.7
"""Of a scout's: this process also has the fixes to repeat."""


class _Notes(NamedTuple):
    findings: list[Finding]
    skipped: list[Skipped]
    fruitful: dict[str, set[int]]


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
            notes = running[0].notes()
            stretch = running.popleft().stretch
            running.extend(_Scout(inspector, following) for following in islice(waiting, 1))
            _follow_up(inspector, stretch, notes)
            done += len(stretch)
            progress(done, len(sources))
    finally:
        for scout in running:
            scout.stop()


def _divide(sources: Sequence[Source]) -> tuple[Sequence[Source], list[list[Source]], int]:
    """The files for this process, the scouts' stretches, and how many scouts run at once."""
    sizes = [source.size for source in sources]
    total, cores = sum(sizes), min(_cores(), sum(sizes) // LEAST_PER_SCOUT)
    if cores < 2 and (total < MOST_PER_SCOUT or not hasattr(os, "fork")):
        return sources, [], 0
    is_huge = total > 2 * cores * MOST_PER_SCOUT
    count = -(-total // MOST_PER_SCOUT) if is_huge else max(cores - 1, 1)
    own_share = 0 if is_huge else _OWN_SHARE
    length = total / (count + own_share)
    # Neighbouring files share their imports, so a stretch parses little outside itself.
    numbers = [(before / length - own_share) // 1 for before in accumulate([0, *sizes[:-1]])]
    groups = groupby(zip(numbers, sources, strict=True), key=lambda pair: pair[0])
    stretches = {number: [source for _, source in group] for number, group in groups}
    own = stretches.pop(-1, [])
    return own, list(stretches.values()), max(cores, 1) if is_huge else count


def _cores() -> int:
    if not hasattr(os, "fork") or multiprocessing.parent_process():
        return 1  # `batch` keeps the cores busy with other repositories.
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _follow_up(inspector: Inspector, stretch: Sequence[Source], notes: _Notes | None) -> None:
    if notes:
        inspector.findings += notes.findings
        inspector.skipped += notes.skipped
    for source in stretch:
        if not notes:
            inspector.inspect(source)
        elif source.path in notes.fruitful:
            inspector.inspect(source, only=notes.fruitful[source.path])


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
            inspector.findings, inspector.skipped = [], []
            fruitful = {}
            for source in self.stretch:
                if (numbers := inspector.inspect(source)) or source.repairs:
                    fruitful[source.path] = numbers
            reply.send(_Notes(inspector.findings, inspector.skipped, fruitful))
        os._exit(0)

    def notes(self) -> _Notes | None:
        notes: _Notes | None = None
        with suppress(EOFError, OSError):
            notes = self._answer.recv()
        self._answer.close()
        return notes

    def stop(self) -> None:
        self._process.kill()
        self._process.join()
