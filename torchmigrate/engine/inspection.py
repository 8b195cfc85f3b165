"""Shows each file to the codemods and collects what they say."""

import ast
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from torchmigrate.analysis.python_guards import is_patched
from torchmigrate.analysis.release_guards import is_for_later_releases, never_runs
from torchmigrate.analysis.syntax import ancestors, source_of
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes, Region, Report
from torchmigrate.engine.dispatch import Dispatcher
from torchmigrate.engine.findings import finding, region_of
from torchmigrate.engine.suppression import directives, is_spared
from torchmigrate.errors import CannotRewrite, NotPython
from torchmigrate.plan import Effect, Finding, Skipped
from torchmigrate.rewriting.edit import is_helper
from torchmigrate.sources.project import Project
from torchmigrate.sources.source import Source

Progress = Callable[[int, int], None]
"""Is told how many files are done, and of how many."""
Within = Callable[[str, int, int], bool]
"""Whether the lines from a first to a last, in a file, are wanted."""


@dataclass
class Notes:
    """What inspection has found. Fixes are filed by their codemod's name."""

    skipped: list[Skipped] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    fixes: dict[str, list[Fix]] = field(default_factory=dict)
    repaired: list[Source] = field(default_factory=list)

    def extend(self, later: "Notes") -> None:
        self.skipped += later.skipped
        self.findings += later.findings
        self.repaired += later.repaired
        for name, fixes in later.fixes.items():
            self.fixes.setdefault(name, []).extend(fixes)


class Inspector:
    def __init__(
        self, project: Project, codemods: Sequence[Codemod], within: Within | None
    ) -> None:
        self.project = project
        self.codemods = codemods
        self.within = within
        self.dispatcher = Dispatcher(codemods)
        self.notes = Notes()
        # Many of these tests search the project, so each waits until its codemod has a subject.
        self._applies = cache(lambda codemod: codemod.applies(project))

    def inspect_each(self, sources: Sequence[Source], count: Callable[[int], None]) -> None:
        for done, source in enumerate(sources, start=1):
            self.inspect(source)
            count(done)

    def inspect(self, source: Source) -> None:
        if source.problem:
            is_ours = not isinstance(source.problem, NotPython)
            self.notes.skipped.append(
                Skipped(source.path, str(source.problem), needs_person=is_ours)
            )
            return
        self.notes.skipped += [Skipped(source.path, why, False) for why in source.document.unread]
        directives(source)
        if source.repairs:
            self.notes.repaired.append(source)
        for handlers, nodes in self.dispatcher.jobs(source.index):
            for codemod, handle in handlers if nodes else ():
                self._ask(codemod, handle, nodes, source.path)

    def fixes(self) -> list[tuple[Codemod, Fix]]:
        """In the order of their commits."""
        return [
            (each, fix) for each in self.codemods for fix in self.notes.fixes.get(each.name, ())
        ]

    def inspect_project(self) -> None:
        for codemod, handle in self.dispatcher.project_handlers():
            self._ask(codemod, handle, [self.project], ".")

    def _ask(
        self,
        codemod: Codemod,
        handle: Callable[[Any], Outcomes],
        subjects: Sequence[Any],
        path: str,
    ) -> None:
        for subject in subjects if self._applies(codemod) else ():
            try:
                for outcome in handle(subject):
                    self._take(codemod, outcome)
            except CannotRewrite as error:
                if isinstance(subject, ast.AST):
                    message = f"not rewritten: {error}"
                    self._take(codemod, Report(subject, message, by_hand(codemod)))
                else:
                    self.record_failure(codemod, path, subject, error)
            except Exception as error:
                self.record_failure(codemod, path, subject, error)

    def record_failure(self, codemod: Codemod, path: str, subject: Any, error: Exception) -> None:
        """One codemod's fault on one node must not cost the user the rest of the run."""
        if os.environ.get("TORCHMIGRATE_DEBUG"):
            raise error
        line = f" at line {subject.lineno}" if hasattr(subject, "lineno") else ""
        is_deep = isinstance(error, RecursionError)
        cause = "it is nested too deeply" if is_deep else f"internal error {error!r}"
        self.notes.skipped.append(
            Skipped(path, f"{codemod.name} passed over the code{line}: {cause}")
        )

    def _take(self, codemod: Codemod, outcome: Fix | Report) -> None:
        at = outcome.at
        if not self.is_wanted(region_of(at)):
            return
        if isinstance(at, ast.AST) and _stays(codemod, at):
            return
        gate = None if isinstance(outcome, Fix) and outcome.sure else codemod.only_before
        if gate and self.project.written_before(gate) is None:
            remedy = f"if it is for a PyTorch before {gate}, pass --from-torch"
            self.report(codemod, Report(at, outcome.message, remedy, Effect.ADVICE))
        elif isinstance(outcome, Fix):
            self.notes.fixes.setdefault(codemod.name, []).append(outcome)
        else:
            self.report(codemod, outcome)

    def is_wanted(self, region: Region) -> bool:
        source, start, end = region
        if source.path not in self.project.targets or self.within is None:
            return source.path in self.project.targets
        place = source.document.position
        return self.within(source.path, place(start).line, place(end).line)

    def report(self, codemod: Codemod, report: Report) -> None:
        region = region_of(report.at)
        self.notes.findings.append(
            finding(codemod, region, report.message, report.effect, report.remedy)
        )


def _stays(codemod: Codemod, node: ast.AST) -> bool:
    """The reasons for leaving code alone that hold for every codemod."""
    return (
        is_spared(codemod, source_of(node), node)
        or any(map(is_helper, ancestors(node)))
        or never_runs(node)
        or (bool(codemod.only_before) and is_for_later_releases(node))
        or is_patched(node)
    )


def by_hand(codemod: Codemod) -> str:
    return f"make the change by hand; `torchmigrate explain {codemod.name}` shows it"
