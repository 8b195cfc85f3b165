"""How one run of a program on one machine ended."""

import pickle
from dataclasses import dataclass
from pathlib import Path

from torchmigrate.verify.faults import Fault, Site
from torchmigrate.verify.machines import MachineKind


@dataclass(frozen=True)
class Failure:
    """An end that is the program's own doing."""

    reason: str
    site: Site | None = None
    caught_fault: Fault | None = None
    """A device fault that the program handled earlier, which may be the real cause."""


@dataclass(frozen=True)
class Outcome:
    machine: MachineKind
    computed_on: frozenset[str] = frozenset()
    fault: Fault | None = None
    failure: Failure | None = None

    @property
    def clean(self) -> bool:
        return self.fault is None and self.failure is None

    def save(self, path: Path) -> None:
        path.write_bytes(pickle.dumps(self))

    @staticmethod
    def load(path: Path) -> "Outcome":
        outcome: Outcome = pickle.loads(path.read_bytes())
        return outcome
