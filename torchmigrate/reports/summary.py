"""What a run did and what it left, in a few lines for a person."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from typer import style

from torchmigrate.plan import Effect, Finding, Plan
from torchmigrate.release import format_release
from torchmigrate.wording import counted, place, printable, shown_path

_MOST_SHOWN = 6
_MOST_ADVICE = 2


def release_line(plan: Plan) -> str:
    source = plan.source_release
    evidence = printable(source.evidence)
    if source.release is None:
        return f"Source release: unknown ({evidence}); name it with --from-torch"
    doubt = " or older" if source.earliest else ""
    return f"Source release: torch {format_release(source.release)}{doubt} ({evidence})"


def step_lines(plan: Plan, shas: Mapping[str, str]) -> Iterator[str]:
    """A line for each codemod that changed something, after its commit if it has one."""
    places = Counter(finding.codemod for finding in plan.findings if finding.fixed)
    width = max(len(step.codemod) for step in plan.steps)
    for step in plan.steps:
        sha = style(f"{shas[step.codemod][:7]} ", fg="yellow") if shas else ""
        size = counted(len(step.files), "file")
        if places[step.codemod]:
            size = f"{counted(places[step.codemod], 'place')} in {size}"
        yield f"  {sha}{step.codemod:<{width}}  {step.title} ({size})"


def finding_sections(plan: Plan) -> Iterator[str]:
    sections = (
        ("Silent numeric changes, rewritten to keep the old numbers", Effect.SILENT, True, "cyan"),
        ("Silent numeric changes left for a person", Effect.SILENT, False, "yellow"),
        ("Breakage left for a person", Effect.CRASH, False, "red"),
        ("Advice", Effect.ADVICE, False, "blue"),
    )
    for title, effect, fixed, colour in sections:
        chosen = [f for f in plan.findings if f.effect is effect and f.fixed == fixed]
        if chosen:
            yield ""
            yield style(f"{title} ({len(chosen):,}):", fg=colour, bold=True)
            most = _MOST_ADVICE if effect is Effect.ADVICE or fixed else _MOST_SHOWN
            yield from _grouped(plan.root, chosen, most)


def skipped_section(plan: Plan) -> Iterator[str]:
    if not plan.skipped:
        return
    yield ""
    yield style(f"Skipped ({len(plan.skipped):,}):", bold=True)
    for skipped in sorted(plan.skipped, key=lambda entry: (not entry.needs_person, entry.path)):
        line = printable(f"{shown_path(plan.root, skipped.path)}: {skipped.reason}")
        yield "  " + (style(line, fg="red") if skipped.needs_person else line)


def _grouped(root: Path, findings: Iterable[Finding], most: int) -> Iterator[str]:
    """Each reason once, with its first places; at most `most` reasons for a codemod."""
    codemods: dict[str, dict[tuple[str, str], list[Finding]]] = {}
    for finding in findings:
        reasons = codemods.setdefault(finding.codemod, {})
        reasons.setdefault((finding.message, finding.remedy), []).append(finding)
    for codemod, reasons in codemods.items():
        groups = list(reasons.values())
        for group in groups[:most]:
            yield from _group(root, group)
        if hidden := sum(map(len, groups[most:])):
            yield f"  {style(codemod, bold=True)}: and {counted(hidden, 'more place')}"


def _group(root: Path, findings: Sequence[Finding]) -> Iterator[str]:
    first = findings[0]
    yield f"  {style(first.codemod, bold=True)}: {printable(first.message)}"
    lines = Counter(place(root, finding) for finding in findings)
    shown = [*lines][:_MOST_SHOWN]
    yield from (f"      {line}" for line in shown)
    if hidden := len(findings) - sum(lines[line] for line in shown):
        yield f"      and {counted(hidden, 'more place')}"
    if first.remedy and not first.fixed:
        yield f"    To do: {printable(first.remedy)}"
