"""Where a plan's findings lie once its files have been written."""

from bisect import bisect_right
from collections.abc import Sequence

from torchmigrate.errors import Refusal
from torchmigrate.git.diffs import Hunk, diff_plan, read_hunks
from torchmigrate.plan import Effect, Finding, Plan


def relocated(plan: Plan) -> Plan:
    """The plan, with the findings that a summary lists starting at their new lines."""
    listed = {f.path for f in plan.findings if not f.fixed or f.effect is Effect.SILENT}
    results = plan.results
    paths = [path for path in listed if path in results and not path.endswith(".ipynb")]
    if not paths:
        return plan
    try:
        hunks = read_hunks(diff_plan(plan, paths, context=0))
    except (Refusal, OSError):
        return plan  # The migration is done, so a full disk must not make it read as refused.
    return plan._replace(findings=[_moved(f, hunks.get(f"b/{f.path}", ())) for f in plan.findings])


def _moved(finding: Finding, hunks: Sequence[Hunk]) -> Finding:
    line = finding.start.line
    reached = bisect_right(hunks, line, key=lambda hunk: hunk.old.start)
    if not reached:
        return finding
    old, new = hunks[reached - 1]
    # Counting from the hunk's end holds after it, and within one that added lines above.
    line = max(line + new.stop - old.stop, new.start)
    return finding._replace(start=finding.start._replace(line=line))
