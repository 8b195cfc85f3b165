"""Decides, from a recording and its replay, which tensors agree."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from torchmigrate.compare.tracer import records
from torchmigrate.compare.tracer.records import Entry, Gap, Log, Spot

# A tensor that is zero in exact arithmetic, such as the gradient of a bias before BatchNorm, holds
# only rounding. So a tensor's scale counts as at least this share of what it was made from:
_OF_WHAT_ENTERS = 1e-3
_OF_SIBLING_GRADIENTS = 0.1


@dataclass(frozen=True)
class Check:
    spot: Spot
    error: float
    """The largest gap, as a share of the old tensor's scale."""
    reason: str
    """Why the tensors differ at any tolerance, or ""."""

    @property
    def is_gradient(self) -> bool:
        return self.spot.kind in (records.GRADIENT, records.WEIGHT_GRADIENT)

    def differs(self, tolerance: float) -> bool:
        return bool(self.reason) or self.error > tolerance


def judge(recording: Log, replay: Log, *, replay_is_whole: bool) -> list[Check]:
    """In the order of the recording. Only a whole replay is blamed for what it lacks."""
    scales = _Scales(recording)
    checks = []
    for old, spot, gap in _gaps(recording, replay, replay_is_whole):
        scale = scales.of(old)
        error = gap.size / scale if scale else math.inf if gap.size else 0.0
        checks.append(Check(spot, error, gap.reason))
    return checks


def _gaps(recording: Log, replay: Log, replay_is_whole: bool) -> Iterator[tuple[Entry, Spot, Gap]]:
    """A gradient that only one side has is compared with zeros."""
    replayed = replay.entries | replay.unfinished
    for key, old in recording.entries.items():
        if old.spot.kind not in records.JUDGED:
            continue
        new = replayed.get(key)
        if new and new.gap:
            if old.spot.kind != records.CALL:
                yield old, new.spot, new.gap
        elif replay_is_whole and not old.spot.optional:
            spot = old.spot._replace(place="")  # That was a line of the old code.
            if spot.kind in (records.CALL, records.VALUE):
                yield old, spot, Gap(math.inf, "is missing")
            elif _could_reach(old, replay):
                yield old, spot, Gap(old.scale)
    for key, new in replayed.items():
        if key not in recording.entries and _could_reach(new, recording):
            yield new, new.spot, Gap(new.scale)


def _could_reach(entry: Entry, other_side: Log) -> bool:
    """Whether this is a gradient that the other side could have had.

    A `detach` on one side leaves all later tensors without one. It is blamed where it stands, on
    the last tensor that still takes a gradient.
    """
    return entry.spot.kind == records.WEIGHT_GRADIENT or other_side.watches(entry.key)


class _Scales:
    def __init__(self, recording: Log) -> None:
        self._floors: dict[tuple[str, str, int], float] = defaultdict(float)
        for entry in recording.entries.values():
            spot, blob = entry.spot, entry.blob
            if spot.kind == records.WEIGHT_GRADIENT:
                self._raise(spot.maker, spot.kind, entry, _OF_SIBLING_GRADIENTS)
            # Token ids, and a loss with its gradient of 1, say nothing of the other tensors' sizes.
            elif spot.taker is not None and blob and "float" in blob.dtype and blob.shape:
                self._raise(spot.taker, spot.kind, entry, _OF_WHAT_ENTERS)

    def _raise(self, layer: str, kind: str, entry: Entry, share: float) -> None:
        key = layer, kind, entry.backward_passes
        self._floors[key] = max(self._floors[key], entry.scale * share)

    def of(self, entry: Entry) -> float:
        spot = entry.spot
        kinds = [spot.kind] + [records.GRADIENT] * (spot.kind == records.WEIGHT_GRADIENT)
        return max(
            entry.scale, *(self._floors[spot.maker, k, entry.backward_passes] for k in kinds)
        )


def unreplayed_draws(recording: Log, replay: Log) -> list[str]:
    """Random tensors that old torch drew for itself and new torch did not ask for."""
    replayed = replay.entries | replay.unfinished
    return [
        key
        for key, entry in recording.entries.items()
        if entry.spot.kind == records.LIBRARY_DRAW and key not in replayed
    ]


def split_by_chance(
    checks: list[Check], control: list[Check], tolerance: float
) -> tuple[list[Check], list[Check]]:
    """The checks that count, and those that even a second run of the old code fails."""
    unsteady = {(c.spot.maker, c.spot.what) for c in control if c.differs(tolerance)}
    steady: list[Check] = []
    by_chance: list[Check] = []
    for check in checks:
        (by_chance if (check.spot.maker, check.spot.what) in unsteady else steady).append(check)
    return steady, by_chance


def batches_differ(replay: Log) -> bool:
    batches = (entry for entry in replay.entries.values() if entry.spot.kind == records.BATCH)
    return any(entry.gap and entry.gap.size > 1e-4 for entry in batches)
