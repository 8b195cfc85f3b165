"""Spreads the inspection of a large project over the cores, in bounded memory.

A forked scout inspects one stretch of the files and sends back its notes. Its syntax trees and
all that it worked out about them die with it.
"""

import multiprocessing
import os
from collections.abc import Sequence
from contextlib import suppress
from multiprocessing.connection import Connection, wait

from torchmigrate.cores import usable_cores
from torchmigrate.engine.inspection import Inspector, Notes, Progress
from torchmigrate.engine.parcels import pack, unpack
from torchmigrate.engine.stretches import fit_in_memory, size_of
from torchmigrate.sources.source import Source


def inspect_with_scouts(
    inspector: Inspector,
    own: Sequence[Source],
    stretches: Sequence[Sequence[Source]],
    progress: Progress,
) -> None:
    """This process inspects the `own` files meanwhile."""
    inspector.project.words.index()  # Once, for all of them.
    waiting = sorted(stretches, key=size_of, reverse=True)
    running: list[_Scout] = []

    def send_out() -> None:
        while waiting and len(running) < usable_cores():
            if not fit_in_memory([waiting[0], *(scout.stretch for scout in running)]):
                return
            running.append(_Scout(inspector, waiting.pop(0)))

    reports: dict[Source, Notes | None] = {}
    done, total = len(own), len(own) + sum(map(len, stretches))
    try:
        send_out()
        inspector.inspect_each(own, lambda so_far: progress(so_far, total))
        while running:
            ready = wait([scout.answer for scout in running])
            scout = next(scout for scout in running if scout.answer in ready)
            parcel = scout.parcel()
            running.remove(scout)
            send_out()
            reports[scout.stretch[0]] = unpack(parcel, inspector.project) if parcel else None
            done += len(scout.stretch)
            progress(done, total)
    finally:
        for scout in running:
            scout.stop()
    for stretch in stretches:
        if notes := reports[stretch[0]]:
            inspector.notes.extend(notes)
        for source in () if notes else stretch:
            inspector.inspect(source)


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
