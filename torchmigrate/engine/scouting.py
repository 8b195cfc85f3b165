"""Spreads the inspection of a large project over the cores, in bounded memory.

A forked scout inspects one stretch of the files and sends back its notes. Its syntax trees and
all that it worked out about them die with it.
"""

from collections.abc import Callable, Sequence
from multiprocessing.connection import wait

from torchmigrate.cores import usable_cores
from torchmigrate.engine.inspection import Inspector, Notes, Progress
from torchmigrate.engine.parcels import pack, unpack
from torchmigrate.engine.stretches import fit_in_memory, size_of
from torchmigrate.errands import Errand
from torchmigrate.sources.source import Source


def inspect_with_scouts(
    inspector: Inspector,
    own: Sequence[Source],
    stretches: Sequence[Sequence[Source]],
    progress: Progress,
    while_waiting: Callable[[], object],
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
        while_waiting()
        while running:
            ready = wait([scout.line for scout in running])
            scout = next(scout for scout in running if scout.line in ready)
            parcel = scout.result()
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


class _Scout(Errand):
    def __init__(self, inspector: Inspector, stretch: Sequence[Source]) -> None:
        def inspect() -> bytes:
            inspector.notes = Notes()
            for source in stretch:
                inspector.inspect(source)
            return pack(inspector.notes)

        super().__init__(inspect)
        self.stretch = stretch
