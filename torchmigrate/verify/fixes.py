"""Asks the engine which codemods would rewrite the lines behind a fault."""

import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from torchmigrate.discovery import Scope, find_scopes
from torchmigrate.engine.catalogue import codemod_named
from torchmigrate.errors import Refusal
from torchmigrate.migration import Request, plan_scope
from torchmigrate.plan import Finding
from torchmigrate.verify.faults import Fault, Site


@dataclass(frozen=True)
class Fix:
    codemod: str
    project: Path


class Fixes:
    """Plans each project once, and writes nothing."""

    def __init__(self) -> None:
        self._findings: dict[Path, list[Finding]] = {}

    def find(self, fault: Fault) -> list[Fix]:
        return list(dict.fromkeys(fix for site in fault.suspects for fix in self._fixes_at(site)))

    def _fixes_at(self, site: Site) -> Iterator[Fix]:
        path = Path(site.path).resolve()
        try:
            [scope] = find_scopes([path])
            project = _project_of(scope)
            if project not in self._findings:
                self._findings[project] = _device_fixes(scope, project)
        except Refusal:  # The fault is worth reporting whatever stops a migration.
            return
        for finding in self._findings[project]:
            if scope.root / finding.path == path and (
                finding.start.line <= site.line <= finding.end.line
            ):
                yield Fix(finding.codemod, project)


def _project_of(scope: Scope) -> Path:
    """A fix may need edits in other files, but a loose script's neighbours are strangers."""
    is_shared = scope.root in (Path.home(), Path(tempfile.gettempdir()).resolve())
    return scope.root / scope.named[0] if is_shared else scope.root


def _device_fixes(scope: Scope, project: Path) -> list[Finding]:
    whole = replace(scope, named=[project.relative_to(scope.root).as_posix()])
    return [
        finding
        for finding in plan_scope(whole, Request()).findings
        if finding.fixed and codemod_named(finding.codemod).family == "device"
    ]
