"""A comparison as text: notes, the largest errors by layer, and last the verdict."""

import math
from collections import defaultdict
from collections.abc import Iterator
from pathlib import PurePath

from torchmigrate.compare.comparison import Comparison
from torchmigrate.compare.judging import Check, batches_differ
from torchmigrate.compare.sides import Run
from torchmigrate.compare.tracer.records import SCRIPT, Layer
from torchmigrate.wording import counted, printable

_MOST_BY_CHANCE = 10


def render(comparison: Comparison) -> str:
    report = _Report(comparison)
    parts = (report.sides(), report.table(), report.notes(), report.failures(), report.verdict())
    return "\n\n".join(filter(None, ("\n".join(map(printable, lines)) for lines in parts)))


class _Report:
    def __init__(self, comparison: Comparison) -> None:
        self._comparison = comparison
        self._tolerance = comparison.request.tolerance
        old, new = comparison.old, comparison.new
        self._layers = old.log.layers | (new.log.layers if new else {})
        self._several_models = len({x.model for x in old.log.layers.values() if x.path}) > 1
        first, *rest = comparison.request.command
        name, place = (rest[0], rest[0]) if first == "-m" else (PurePath(first).name, first)
        self._layers[SCRIPT] = Layer(SCRIPT, name, "", "script", f"{place}:1")

    def _title(self, key: str) -> str:
        layer = self._layers[key]
        name = layer.key if self._several_models and layer.path else layer.short_name
        return f"{name} ({layer.class_name})"

    def sides(self) -> Iterator[str]:
        old, new = self._comparison.old, self._comparison.new
        stopped = f", stopped {old.log.facts['stopped']}" if "stopped" in old.log.facts else ""
        yield f"old: commit {self._comparison.base.commit[:7]}{_on_torch(old)}{stopped}"
        if new:
            yield f"new: the work tree{_on_torch(new)}"

    def table(self) -> Iterator[str]:
        by_layer = defaultdict(list)
        for check in self._comparison.checks:
            by_layer[check.spot.maker].append(check)
        if not by_layer:
            return
        titles = {key: self._title(key) for key in self._layers if key in by_layer}
        width = max(map(len, titles.values()))
        yield f"{'layer':{width}}  {'forward':>8}  {'backward':>8}"
        for key, title in titles.items():
            checks = by_layer[key]
            forward = _largest([check for check in checks if not check.is_gradient])
            backward = _largest([check for check in checks if check.is_gradient])
            mark = "  differs" if any(check.differs(self._tolerance) for check in checks) else ""
            yield f"{title:{width}}  {forward:>8}  {backward:>8}{mark}"

    def notes(self) -> Iterator[str]:
        comparison = self._comparison
        unsteady = list(dict.fromkeys((c.spot.maker, c.spot.what) for c in comparison.by_chance))
        if unsteady:
            yield "Not compared, since they differ between two runs of the old code:"
            for key, what in unsteady[:_MOST_BY_CHANCE]:
                yield f"  {self._title(key)}: {what}"
            if len(unsteady) > _MOST_BY_CHANCE:
                yield f"  and {len(unsteady) - _MOST_BY_CHANCE} more"
        if comparison.new and batches_differ(comparison.new.log):
            yield "A DataLoader gave other batches on the new side, so the old ones were used."
        if comparison.passed and not any(check.is_gradient for check in comparison.checks):
            yield "No gradients were compared, since no backward pass was recorded."
        if comparison.old.timed_out and not comparison.old_failed:
            yield f"The old code {comparison.old.failure}; what it had done by then was compared."
        if comparison.differences and comparison.base.other_commits:
            others = counted(comparison.base.other_commits, "commit")
            yield f"The new side includes {others} that torchmigrate did not make."

    def failures(self) -> Iterator[str]:
        for side, run in self._failed_sides():
            if run.output:
                yield f"The {side} code's output ends:"
                yield from (f"  {line}" for line in run.output)

    def _failed_sides(self) -> Iterator[tuple[str, Run]]:
        comparison = self._comparison
        if comparison.old_failed:
            yield "old", comparison.old
        if comparison.new and comparison.new.failure:
            yield "migrated", comparison.new

    def verdict(self) -> Iterator[str]:
        comparison = self._comparison
        failures = [f"the {side} code {run.failure}" for side, run in self._failed_sides()]
        yield from failures
        if comparison.differences:
            first = comparison.differences[0]
            how = first.reason or f"differs by {first.error:.2g} of its scale"
            yield f"{first.spot.what} {how}"
            place = first.spot.place or self._layers[first.spot.maker].place
            yield f"first difference: {self._title(first.spot.maker)} {place}"
        elif comparison.passed:
            layers = counted(len({c.spot.maker for c in comparison.checks} - {SCRIPT}), "layer")
            tensors = counted(len(comparison.checks), "tensor")
            yield f"all agree within {self._tolerance:g}: {tensors} in {layers}"
        elif not failures:
            why = "has steady numbers" if comparison.by_chance else "was called and gave a tensor"
            yield f"nothing was compared: no torch.nn.Module {why}"


def _on_torch(run: Run) -> str:
    return f" on torch {run.log.facts['torch']}" if "torch" in run.log.facts else ""


def _largest(checks: list[Check]) -> str:
    if not checks:
        return "-"
    error = max(check.error for check in checks)
    return f"{error:.1e}" if 0 < error < math.inf else f"{error:g}"
