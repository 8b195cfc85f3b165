"""Sums over a fleet, taken one repository at a time."""

from collections import Counter
from dataclasses import dataclass, field

from torchmigrate.batch.outcome import Outcome
from torchmigrate.plan import Effect


@dataclass
class Totals:
    statuses: Counter[str] = field(default_factory=Counter)
    need_person: int = 0
    all_left: int = 0
    """Unreadable files as well as findings."""
    fixed: Counter[str] = field(default_factory=Counter)
    """Places by codemod, as are `left` and `advice`."""
    left: Counter[str] = field(default_factory=Counter)
    advice: Counter[str] = field(default_factory=Counter)

    def add(self, outcome: Outcome) -> None:
        self.statuses[outcome.status] += 1
        self.need_person += outcome.needs_person
        self.all_left += outcome.left
        self.fixed.update(outcome.fixed)
        for finding in outcome.findings:
            places = self.advice if finding["effect"] == Effect.ADVICE else self.left
            places[finding["codemod"]] += 1

    def as_json(self) -> dict[str, int]:
        return {
            "repositories": self.statuses.total(),
            **{status: self.statuses[status] for status in ("migrated", "unchanged", "failed")},
            "need_person": self.need_person,
            "fixed": self.fixed.total(),
            "left": self.all_left,
        }
