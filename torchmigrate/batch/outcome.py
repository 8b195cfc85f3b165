"""What became of one repository."""

from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Any

from torchmigrate.plan import Effect, Plan
from torchmigrate.release import format_release
from torchmigrate.reports.json import finding_as_json
from torchmigrate.reports.patch import render_patch

Json = dict[str, Any]


@dataclass(frozen=True)
class Outcome:
    """Holds no time and no id of a new commit, so that equal work gives an equal report."""

    source: str
    error: str | None = None
    folder: str | None = None
    base: str | None = None
    branch: str | None = None
    pushed: bool = False
    from_torch: str | None = None
    evidence: str | None = None
    commits: list[Json] = field(default_factory=list)
    fixed: dict[str, int] = field(default_factory=dict)
    """How many places each codemod rewrote."""
    silent_fixes: dict[str, int] = field(default_factory=dict)
    """Those of `fixed` that would have changed numbers without an error."""
    findings: list[Json] = field(default_factory=list)
    skipped: list[Json] = field(default_factory=list)
    diff: str = ""
    """The patch, with bytes that are not UTF-8 as surrogates."""

    @classmethod
    def of(cls, source: str, plan: Plan) -> "Outcome":
        release = plan.source_release.release
        fixed = [finding for finding in plan.findings if finding.fixed]
        return cls(
            source,
            from_torch=format_release(release) if release else None,
            evidence=plan.source_release.evidence,
            commits=[
                {"codemod": step.codemod, "title": step.title, "files": sorted(step.files)}
                for step in plan.steps
            ],
            fixed=Counter(finding.codemod for finding in fixed),
            silent_fixes=Counter(f.codemod for f in fixed if f.effect is Effect.SILENT),
            findings=[finding_as_json(finding) for finding in plan.findings if not finding.fixed],
            skipped=[skipped._asdict() for skipped in plan.skipped],
            diff=render_patch(plan).decode(errors="surrogateescape"),
        )

    def after(self, earlier: "Outcome") -> "Outcome":
        """This outcome with the work that an earlier run did on the same branch."""
        return replace(
            self,
            base=earlier.base,
            branch=earlier.branch,
            commits=earlier.commits + self.commits,
            fixed=Counter(earlier.fixed) + Counter(self.fixed),
            silent_fixes=Counter(earlier.silent_fixes) + Counter(self.silent_fixes),
            diff=earlier.diff + self.diff,
        )

    @property
    def status(self) -> str:
        return "failed" if self.error else "migrated" if self.commits else "unchanged"

    @property
    def patch(self) -> bytes:
        return self.diff.encode(errors="surrogateescape")

    @property
    def left(self) -> int:
        """How many places and files are left for a person. Advice does not count."""
        breakage = sum(finding["effect"] != Effect.ADVICE for finding in self.findings)
        return breakage + sum(skipped["needs_person"] for skipped in self.skipped)

    @property
    def needs_person(self) -> bool:
        return bool(self.error or self.left)
