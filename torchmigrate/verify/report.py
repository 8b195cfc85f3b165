"""The text for an outcome and for a fault."""

import linecache
import shlex
from collections.abc import Iterator
from pathlib import Path

from torchmigrate.verify.faults import Fault, Site
from torchmigrate.verify.fixes import Fixes
from torchmigrate.verify.outcome import Failure, Outcome
from torchmigrate.wording import printable, shown_path


def outcome_text(outcome: Outcome, fixes: Fixes) -> str:
    if outcome.fault:
        return f"{outcome.machine}: {fault_text(outcome.fault, fixes)}"
    if outcome.failure:
        return f"{outcome.machine}: {_text(_failure_lines(outcome.failure, fixes))}"
    devices = ", ".join(sorted(outcome.computed_on))
    computed = f"layers computed on {devices}" if devices else "no layer computed"
    return f"{outcome.machine}: ran clean; {computed}\n"


def fault_text(fault: Fault, fixes: Fixes) -> str:
    return _text(_fault_lines("device fault", fault, fixes))


def _text(lines: Iterator[str]) -> str:
    return "".join(f"{printable(line)}\n" for line in lines)


def _fault_lines(heading: str, fault: Fault, fixes: Fixes) -> Iterator[str]:
    yield from _quoted(heading, fault.site)
    yield from (f"  {line}" for line in fault.lines(_place))
    for origin in fault.stray_origins:
        if origin != fault.site:
            yield from _quoted("  the stray one was made", origin)
    found = fixes.find(fault)
    for fix in found:
        project = shlex.quote(shown_path(fix.project, "."))
        yield f"  fixed by the codemod {fix.codemod}: torchmigrate apply {project}"
    if not found:
        yield "  no codemod fixes this"


def _failure_lines(failure: Failure, fixes: Fixes) -> Iterator[str]:
    yield from _quoted("no device fault, but the program failed", failure.site)
    yield "  " + failure.reason.strip().partition("\n")[0]
    if failure.caught_fault:
        yield from _fault_lines("  earlier, it caught a fault", failure.caught_fault, fixes)


def _quoted(what: str, site: Site | None) -> Iterator[str]:
    yield f"{what} at {_place(site)}" if site else what
    if site and (source := linecache.getline(site.path, site.line).strip()):
        yield f"    | {source}"


def _place(site: Site) -> str:
    path = Path(site.path)
    inside = path.is_relative_to(Path.cwd())
    return f"{path.relative_to(Path.cwd()) if inside else path}:{site.line}"
