"""The result of a migration, before anything is written. Every command renders one of these."""

from collections.abc import Mapping, Sequence
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from torchmigrate.release import SourceRelease

JOURNAL = ".torchmigrate-undo"
"""The folder that is in a project while a plan is being written to it."""


class Effect(StrEnum):
    """What the old code does on today's PyTorch."""

    CRASH = "crash"
    SILENT = "silent"
    ADVICE = "advice"

    @property
    def description(self) -> str:
        return "silent numeric change" if self is Effect.SILENT else self.value


class Position(NamedTuple):
    """A place in the user's file as it is. Both count from 1; columns count characters.

    In a notebook they point into the JSON text, and `cell` and `cell_line` name the place as
    the user sees it.
    """

    line: int
    column: int
    cell: int | None = None
    cell_line: int | None = None


class Replacement(NamedTuple):
    """New text for a region of the user's file as it is. `end` is exclusive."""

    path: str
    start: Position
    end: Position
    text: str


class Finding(NamedTuple):
    path: str
    start: Position
    end: Position
    source_line: str
    codemod: str
    effect: Effect
    message: str
    fixed: bool
    remedy: str = ""
    """What a person should do, where `apply` does not fix it."""
    replacements: Sequence[Replacement] = ()
    """This fix alone, imports included. Filled only when the plan is asked for them."""


class Step(NamedTuple):
    """What one codemod changed: the whole new content of each file, on top of earlier steps."""

    codemod: str
    title: str
    reason: str
    files: Mapping[str, bytes]


class Skipped(NamedTuple):
    path: str
    reason: str
    needs_person: bool = True
    """False for what is left out by design, such as a symlink or a virtual environment."""


class Plan(NamedTuple):
    """Paths are POSIX and relative to `root`."""

    root: Path
    source_release: SourceRelease
    originals: Mapping[str, bytes | None]
    """What each changed file held when it was read; None for a file that the plan adds."""
    steps: Sequence[Step]
    findings: Sequence[Finding]
    skipped: Sequence[Skipped]

    @property
    def results(self) -> dict[str, bytes]:
        return {path: content for step in self.steps for path, content in step.files.items()}

    @property
    def needs_person(self) -> bool:
        return any(skipped.needs_person for skipped in self.skipped) or any(
            not finding.fixed and finding.effect is not Effect.ADVICE for finding in self.findings
        )
