"""The course of a comparison: record the old code, replay the new, rule out chance."""

import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from torchmigrate.compare.base import Base, export_changed, find_base
from torchmigrate.compare.copies import WorkTree
from torchmigrate.compare.judging import Check, judge, split_by_chance, unreplayed_draws
from torchmigrate.compare.sides import Run, Runner, Side, usable_python
from torchmigrate.compare.tracer.records import SCRIPT
from torchmigrate.errors import Refusal
from torchmigrate.git.listing import top_level
from torchmigrate.user_command import check_command

# Scripts number their labels in the order of a set, and a short one often repeats its order.
# So a difference on its way into a layer, which has a place of its own, gets more than one.
_MOST_CONTROLS = 4


@dataclass(frozen=True)
class Request:
    command: Sequence[str]
    old_python: str
    base: str | None
    steps: int
    tolerance: float
    timeout: float
    linked: Sequence[Path]


@dataclass(frozen=True)
class Comparison:
    request: Request
    base: Base
    old: Run
    new: Run | None = None
    """None if the old side recorded nothing to replay."""
    checks: list[Check] = field(default_factory=list)
    by_chance: list[Check] = field(default_factory=list)
    """Not judged, since they differ between two runs of the old code."""

    @property
    def differences(self) -> list[Check]:
        return [check for check in self.checks if check.differs(self.request.tolerance)]

    @property
    def compared_a_layer(self) -> bool:
        return any(check.spot.maker != SCRIPT for check in self.checks)

    @property
    def old_failed(self) -> bool:
        """A script that is stopped by the time limit may still have left enough to compare."""
        return bool(self.old.failure) and not (self.old.timed_out and self.old.log.ticks)

    @property
    def passed(self) -> bool:
        ran = not self.old_failed and self.new is not None and not self.new.failure
        return ran and self.compared_a_layer and not self.differences


def compare_sides(request: Request, progress: Callable[[str], None]) -> Comparison:
    check_command(request.command)
    top = top_level(Path.cwd())
    if top is None:
        raise Refusal("this folder is in no git repository; run compare inside the migrated one")
    base = find_base(top, request.base)
    old_python = usable_python(request.old_python, "install the code's old release of torch there")
    new = Side(usable_python(sys.executable, "run pip install 'torchmigrate[torch]'"))
    tree = WorkTree(top, request.linked)
    with tempfile.TemporaryDirectory(prefix="torchmigrate-compare-") as folder:
        scratch = Path(folder).resolve()
        old = Side(old_python, scratch / "base")
        export_changed(top, base.commit, scratch / "base")
        runner = Runner(tree, scratch, request.command, request.steps, request.timeout)
        progress(f"Running your script on the code of {base.commit[:7]}, {base.reason}")
        recording = _record(runner, old, progress)
        if not recording.log.ticks:
            return Comparison(request, base, recording)
        progress("Running your script on the migrated code")
        replay = runner.run(new, recording)
        checks = judge(recording.log, replay.log, replay_is_whole=not replay.failure)
        comparison = Comparison(request, base, recording, replay, checks)
        withheld = [] if replay.failure else unreplayed_draws(recording.log, replay.log)
        for hash_seed in range(1, _MOST_CONTROLS + 1):
            found = comparison.differences
            if not found or (hash_seed > 1 and not found[0].spot.place):
                break
            progress("Running your script on the old code again, to rule out chance")
            again = runner.run(old, recording, withheld, hash_seed)
            control = judge(recording.log, again.log, replay_is_whole=not again.failure)
            steady, by_chance = split_by_chance(comparison.checks, control, request.tolerance)
            comparison = replace(
                comparison, checks=steady, by_chance=comparison.by_chance + by_chance
            )
        return comparison


def _record(runner: Runner, old: Side, progress: Callable[[str], None]) -> Run:
    """Prefer the script's own way of running without a GPU, which needs no CUDA extension."""
    first = runner.run(old)
    if "torch" not in first.log.facts and not first.timed_out:
        raise Refusal(f"{old.python} cannot import torch: {' '.join(first.output[-1:])}")
    worked = first.timed_out or (first.log.ticks and not first.failure)
    if worked or "asked for cuda" not in first.log.facts:
        return first
    progress("Running it again, and telling it that there is a GPU")
    runner.claim_cuda = True
    second = runner.run(old)
    runner.claim_cuda = second.log.ticks >= first.log.ticks
    return second if runner.claim_cuda else first
