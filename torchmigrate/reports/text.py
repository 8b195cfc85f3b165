"""Findings for a terminal: the place, the source line and what to do."""

import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from typer import style

from torchmigrate.plan import Effect, Finding, Plan
from torchmigrate.wording import counted, place, printable

_COLOURS = {Effect.CRASH: "red", Effect.SILENT: "yellow", Effect.ADVICE: "blue"}
_CONTEXT = 100
"""The most characters shown before and after the start of a finding."""


def render_text(plans: Sequence[Plan]) -> str:
    lines = [line for plan in plans for f in plan.findings for line in _finding(plan.root, f)]
    return "".join(f"{line}\n" for line in lines)


def totals(plans: Sequence[Plan]) -> str:
    findings = [finding for plan in plans for finding in plan.findings]
    if not findings:
        return "No findings."
    effects = Counter(finding.effect for finding in findings)
    kinds = ", ".join(f"{e.description}: {effects[e]:,}" for e in Effect if effects[e])
    line = f"{counted(len(findings), 'finding')} ({kinds})."
    if fixable := sum(finding.fixed for finding in findings):
        line += f"\n[*] {fixable:,} fixable with `torchmigrate apply`."
    return line


def _finding(root: Path, finding: Finding) -> Iterator[str]:
    colour = _COLOURS[finding.effect]
    label = style(f"{finding.codemod} ({finding.effect.description})", fg=colour, bold=True)
    fixable = f"[{style('*', fg='cyan')}] " if finding.fixed else ""
    column = f":{finding.start.column}" if finding.start.cell is None else ""
    where = style(place(root, finding) + column, bold=True)
    yield f"{where}: {label} {fixable}{printable(finding.message)}"

    number = str(finding.start.cell_line or finding.start.line)
    margin = " " * len(number)
    if finding.source_line:
        before, marked, after = _parts(finding)
        yield f"{number} | {before}{marked}{after}"
        if marked:
            yield f"{margin} | {' ' * _width(before)}{style('^' * _width(marked), fg=colour)}"
    if finding.remedy:
        yield f"{margin} = help: {printable(finding.remedy)}"
    yield ""


def _parts(finding: Finding) -> tuple[str, str, str]:
    """The source line before, in and after the finding. A notebook's columns count in its JSON."""
    line = finding.source_line
    start = end = 0
    if finding.start.cell is None:
        start = finding.start.column - 1
        end = finding.end.column - 1 if finding.end.line == finding.start.line else len(line)
    left, right = max(0, start - _CONTEXT), start + _CONTEXT
    before = ("..." if left else "") + line[left:start]
    after = line[end:right] + ("..." if len(line) > right else "")
    return _shown(before), _shown(line[start : min(end, right)]), _shown(after)


def _shown(text: str) -> str:
    return printable(text.replace("\t", "    "))


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    spacing = (char for char in text if not unicodedata.combining(char))
    return sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in spacing)
