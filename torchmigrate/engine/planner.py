"""Migration as a function from a workspace to a plan. It reads files and writes none."""

import ast
import gc
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from torchmigrate.analysis.syntax import source_of
from torchmigrate.engine import catalogue
from torchmigrate.engine.changes import Changes
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes, Region, Report
from torchmigrate.engine.dispatch import Dispatcher
from torchmigrate.engine.findings import as_replacements, finding, region_of, replacements_for
from torchmigrate.engine.steps import build_steps, withdraw_broken
from torchmigrate.engine.suppression import directives, is_spared
from torchmigrate.era import infer_source_release
from torchmigrate.errors import CannotRewrite
from torchmigrate.options import Options
from torchmigrate.plan import Effect, Finding, Plan, Skipped
from torchmigrate.release import SourceRelease
from torchmigrate.sources.notebook_json import NotPython
from torchmigrate.sources.project import Project
from torchmigrate.sources.source import Source
from torchmigrate.sources.workspace import Workspace

Progress = Callable[[int, int], None]
Within = Callable[[str, int, int], bool]

_RECURSION_LIMIT = 8000
_BY_HAND = "make the change by hand; `torchmigrate explain {}` shows it"


def plan_migration(
    workspace: Workspace,
    options: Options,
    *,
    progress: Progress | None = None,
    with_replacements: bool = False,
    within: Within | None = None,
) -> Plan:
    """`within` limits findings and fixes to some lines: it gets a path, a first and a last line."""
    codemods = catalogue.selected(options)
    repairers = {codemod.name: codemod.repairer for codemod in codemods if codemod.repairer}
    project = Project(workspace, repairers, options.to_torch)
    with _room_for_trees():
        project.source_release = (
            SourceRelease(options.from_torch, "as given")
            if options.from_torch
            else infer_source_release(project)
        )
        run = _Run(project, [codemod for codemod in codemods if _is_due(codemod, project)], within)
        run.inspect(progress)
        return run.plan(with_replacements)


@contextmanager
def _room_for_trees() -> Iterator[None]:
    """The collector would rescan millions of live nodes, which doubles the time to parse."""
    collecting, limit = gc.isenabled(), sys.getrecursionlimit()
    gc.disable()
    sys.setrecursionlimit(max(limit, _RECURSION_LIMIT))
    try:
        yield
    finally:
        sys.setrecursionlimit(limit)
        if collecting:
            gc.enable()


def _is_due(codemod: Codemod, project: Project) -> bool:
    if codemod.needs and not project.targets_at_least(codemod.needs):
        return False
    if codemod.only_before and project.written_before(codemod.only_before) is False:
        return False
    return codemod.applies(project)


class _Run:
    def __init__(
        self, project: Project, codemods: Sequence[Codemod], within: Within | None
    ) -> None:
        self.project = project
        self.codemods = codemods
        self.within = within
        self.skipped = list(project.workspace.skipped)
        self.findings: list[Finding] = []
        self.fixes: dict[Codemod, list[Fix]] = {codemod: [] for codemod in codemods}
        self.repaired: list[Source] = []

    def inspect(self, progress: Progress | None) -> None:
        project, dispatcher = self.project, Dispatcher(self.codemods)
        sources = [source for path, source in project.sources.items() if path in project.targets]
        for done, source in enumerate(sources, start=1):
            if source.problem:
                is_ours = not isinstance(source.problem, NotPython)
                self.skipped.append(Skipped(source.path, str(source.problem), needs_person=is_ours))
            else:
                self.skipped += [Skipped(source.path, why, False) for why in source.document.unread]
                directives(source)
                self.repaired += [source] if source.repairs else []
                for codemod, handle, node in dispatcher.jobs(source):
                    self._ask(codemod, handle, node, source.path)
            if progress:
                progress(done, len(sources))
        for codemod, handle in dispatcher.project_handlers():
            self._ask(codemod, handle, project, ".")

    def _ask(
        self, codemod: Codemod, handle: Callable[[Any], Outcomes], subject: Any, path: str
    ) -> None:
        try:
            for outcome in handle(subject):
                self._take(codemod, outcome)
        except CannotRewrite as error:
            if not isinstance(subject, ast.AST):
                raise
            self._take(
                codemod, Report(subject, f"not rewritten: {error}", _BY_HAND.format(codemod.name))
            )
        except Exception as error:
            self._record_failure(codemod, path, subject, error)

    def _record_failure(self, codemod: Codemod, path: str, subject: Any, error: Exception) -> None:
        """One codemod's fault on one node must not cost the user the rest of the run."""
        if os.environ.get("TORCHMIGRATE_DEBUG"):
            raise error
        line = f" at line {subject.lineno}" if hasattr(subject, "lineno") else ""
        cause = (
            "nested too deeply"
            if isinstance(error, RecursionError)
            else f"internal error {error!r}"
        )
        self.skipped.append(Skipped(path, f"{codemod.name} passed over the code{line}: {cause}"))

    def _take(self, codemod: Codemod, outcome: Fix | Report) -> None:
        at = outcome.at
        if not self._is_wanted(region_of(at)):
            return
        if isinstance(at, ast.AST) and is_spared(codemod, source_of(at), at):
            return
        if codemod.only_before and self.project.written_before(codemod.only_before) is None:
            remedy = f"if it is for a PyTorch before {codemod.only_before}, pass --from-torch"
            self._report(codemod, Report(at, outcome.message, remedy, Effect.ADVICE))
        elif isinstance(outcome, Fix):
            self.fixes[codemod].append(outcome)
        else:
            self._report(codemod, outcome)

    def _is_wanted(self, region: Region) -> bool:
        source, start, end = region
        if source.path not in self.project.targets or self.within is None:
            return source.path in self.project.targets
        place = source.document.position
        return self.within(source.path, place(start).line, place(end).line)

    def _report(self, codemod: Codemod, report: Report) -> None:
        region = region_of(report.at)
        self.findings.append(finding(codemod, region, report.message, report.effect, report.remedy))

    def plan(self, with_replacements: bool) -> Plan:
        changes = Changes(self.project)
        refused = self._accept_fixes(changes) | withdraw_broken(changes)
        for codemod, fixes in self.fixes.items():
            for fix in fixes:
                if reason := refused.get(fix):
                    message, remedy = f"{fix.message}; not rewritten: {reason}", _BY_HAND
                    self._report(
                        codemod, Report(fix.at, message, remedy.format(codemod.name), fix.effect)
                    )
                else:
                    edits = replacements_for(changes, fix) if with_replacements else ()
                    found = finding(
                        codemod, region_of(fix.at), fix.message, fix.effect, None, edits
                    )
                    self.findings.append(found)
        self.findings += self._repair_findings()
        steps = build_steps(changes, self.codemods, self.repaired)
        sources = self.project.sources
        distinct = {(f.path, f.start, f.end, f.codemod, f.message): f for f in self.findings}
        return Plan(
            root=self.project.workspace.root,
            source_release=self.project.source_release,
            originals={
                path: sources[path].content if path in sources else None
                for step in steps
                for path in step.files
            },
            steps=steps,
            findings=[distinct[key] for key in sorted(distinct)],
            skipped=sorted(set(self.skipped)),
        )

    def _accept_fixes(self, changes: Changes) -> dict[Fix, str]:
        refused = {}
        for codemod, fixes in self.fixes.items():
            for fix in fixes:
                try:
                    changes.accept(codemod, fix)
                except CannotRewrite as error:
                    refused[fix] = str(error)
                except Exception as error:
                    self._record_failure(codemod, source_of(fix.at).path, fix.at, error)
                    refused[fix] = "the edit could not be built"
        return refused

    def _repair_findings(self) -> Iterator[Finding]:
        for source in self.repaired:
            for codemod in self.codemods:
                for start, end, message, splices in source.repairs.get(codemod.name, ()):
                    if self._is_wanted(region := Region(source, start, end)):
                        edits = list(as_replacements(source, splices))
                        yield finding(codemod, region, message, None, None, edits)
