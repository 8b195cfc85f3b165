"""Migration as a function from a workspace to a plan. It reads files and writes none."""

import gc
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from torchmigrate.analysis.memo import forget_answers
from torchmigrate.analysis.syntax import source_of
from torchmigrate.engine import catalogue
from torchmigrate.engine.changes import Changes
from torchmigrate.engine.codemod import Codemod, Fix, Region, Report
from torchmigrate.engine.findings import as_replacements, finding, region_of, replacements_for
from torchmigrate.engine.inspection import Inspector, Progress, Within, by_hand
from torchmigrate.engine.steps import build_steps, withdraw_broken
from torchmigrate.engine.stretches import divide
from torchmigrate.era import infer_source_release
from torchmigrate.errors import CannotRewrite
from torchmigrate.options import Options
from torchmigrate.plan import Finding, Plan
from torchmigrate.release import SourceRelease
from torchmigrate.sources.project import Project
from torchmigrate.sources.source import Repairer
from torchmigrate.sources.workspace import Workspace
from torchmigrate.typesetter import start_typesetter

_RECURSION_LIMIT = 8000


def plan_migration(
    workspace: Workspace,
    options: Options,
    *,
    progress: Progress | None = None,
    while_waiting: Callable[[], object] = lambda: None,
    with_replacements: bool = False,
    within: Within | None = None,
) -> Plan:
    """`within` limits findings and fixes to some lines: it gets a path, a first and a last line."""
    forget_answers()
    project = Project(workspace, options.to_torch)
    with _room_for_trees(), project.indexing_meanwhile():
        codemods = catalogue.selected(options)
        project.repairers = _repairers(codemods)
        project.unselected_repairers = _repairers(
            codemod for codemod in catalogue.all_codemods() if codemod not in codemods
        )
        project.source_release = (
            SourceRelease(options.from_torch, "as given")
            if options.from_torch
            else infer_source_release(project)
        )
        if project.target_mentions("torch"):
            start_typesetter()
        due = [codemod for codemod in codemods if _is_due(codemod, project)]
        inspector = Inspector(project, due, within)
        _inspect_files(inspector, progress or (lambda done, total: None), while_waiting)
        inspector.inspect_project()
        return _conclude(inspector, due, with_replacements)


# CPython maps and unmaps a chunk of frames whenever calls cross its edge, as the analysis does all
# the time. One huge frame gets a chunk with room for all the others, and saves a sixteenth.
plan_migration.__code__ = plan_migration.__code__.replace(co_stacksize=1 << 17)


def _repairers(codemods: Iterable[Codemod]) -> dict[str, Repairer]:
    return {codemod.name: codemod.repairer for codemod in codemods if codemod.repairer}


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
    return not codemod.only_before or project.may_predate(codemod.only_before)


def _inspect_files(
    inspector: Inspector, progress: Progress, while_waiting: Callable[[], object]
) -> None:
    project = inspector.project
    sources = [source for path, source in project.sources.items() if path in project.targets]
    own, stretches = divide(sources)
    if stretches:
        from torchmigrate.engine.scouting import inspect_with_scouts

        inspect_with_scouts(inspector, own, stretches, progress, while_waiting)
    else:
        inspector.inspect_each(own, lambda done: progress(done, len(sources)))


def _conclude(inspector: Inspector, codemods: Sequence[Codemod], with_replacements: bool) -> Plan:
    project = inspector.project
    changes = Changes(project)
    refused = _accept_fixes(inspector, changes) | withdraw_broken(changes)
    for codemod, fix in inspector.fixes():
        if reason := refused.get(fix):
            message = f"{fix.message}; not rewritten: {reason}"
            inspector.report(codemod, Report(fix.at, message, by_hand(codemod), fix.effect))
        else:
            edits = replacements_for(changes, fix) if with_replacements else ()
            found = finding(codemod, region_of(fix.at), fix.message, fix.effect, None, edits)
            inspector.notes.findings.append(found)
    findings = [*inspector.notes.findings, *_repair_findings(inspector, codemods)]
    distinct = {(f.path, f.start, f.end, f.codemod, f.message): f for f in findings}
    steps = build_steps(changes, codemods, inspector.notes.repaired)
    return Plan(
        root=project.workspace.root,
        source_release=project.source_release,
        originals={
            path: project.sources[path].content if path in project.sources else None
            for step in steps
            for path in step.files
        },
        steps=steps,
        findings=[distinct[key] for key in sorted(distinct)],
        skipped=sorted({*project.workspace.skipped, *inspector.notes.skipped}),
    )


def _accept_fixes(inspector: Inspector, changes: Changes) -> dict[Fix, str]:
    refused = {}
    for codemod, fix in inspector.fixes():
        try:
            changes.accept(codemod, fix)
        except CannotRewrite as error:
            refused[fix] = str(error)
        except Exception as error:
            inspector.record_failure(codemod, source_of(fix.at).path, fix.at, error)
            refused[fix] = "the edit could not be built"
    return refused


def _repair_findings(inspector: Inspector, codemods: Sequence[Codemod]) -> Iterator[Finding]:
    for source in inspector.notes.repaired:
        for codemod in codemods:
            for start, end, message, splices in source.repairs.get(codemod.name, ()):
                if inspector.is_wanted(region := Region(source, start, end)):
                    edits = list(as_replacements(source, splices))
                    yield finding(codemod, region, message, None, None, edits)
