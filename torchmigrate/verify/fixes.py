"""Asks the engine which codemods would rewrite the lines behind a fault."""

import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

from torchmigrate.errors import Refusal
from torchmigrate.migration import Request, plan_scope
from torchmigrate.plan import Finding
from torchmigrate.sources.discovery import Scope, find_scopes
from torchmigrate.verify.faults import Fault, Site


@dataclass(frozen=True)
class Fix:
    codemod: str
    root: Path


class Fixes:
    """Plans each project once, and writes nothing."""

    def __init__(self) -> None:
        self._findings: dict[Path, list[Finding]] = {}

    def find(self, fault: Fault) -> Fix | None:
        sites = filter(None, (*fault.stray_origins, fault.site))
        return next(filter(None, map(self._fix_at, sites)), None)

    def _fix_at(self, site: Site) -> Fix | None:
        path = Path(site.path).resolve()
        try:
            [scope] = find_scopes([path])
            findings = self._device_fixes(scope)
        except Refusal:  # The fault is worth reporting whatever stops a migration.
            return None
        for finding in findings:
            if scope.root / finding.path == path and (
                finding.start.line <= site.line <= finding.end.line
            ):
                return Fix(finding.codemod, scope.root)
        return None

    def _device_fixes(self, scope: Scope) -> list[Finding]:
        key = scope.root / scope.named[0]
        if scope.root not in (Path.home(), Path(tempfile.gettempdir()).resolve()):
            # A fix may need edits in the project's other files.
            scope, key = replace(scope, named=["."]), scope.root
        if key not in self._findings:
            findings = plan_scope(scope, Request()).findings
            self._findings[key] = [finding for finding in findings if finding.fixed]
        return self._findings[key]
