"""Findings as GitHub Actions workflow commands, which annotate a pull request."""

from collections.abc import Iterator, Sequence

from torchmigrate.plan import Effect, Finding, Plan
from torchmigrate.wording import full_message, shown_path

_LEVELS = {Effect.CRASH: "error", Effect.SILENT: "warning", Effect.ADVICE: "notice"}
_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def render_github(plans: Sequence[Plan]) -> str:
    return "".join(line for plan in plans for line in _annotations(plan))


def _annotations(plan: Plan) -> Iterator[str]:
    in_repository = (plan.root / ".git").exists()

    def file(path: str) -> str:
        return path if in_repository else shown_path(plan.root, path)

    for finding in plan.findings:
        properties = {
            "title": f"torchmigrate {finding.codemod} ({finding.effect.description})",
            "file": file(finding.path),
            **_region(finding),
        }
        fixable = " `torchmigrate apply` fixes this." if finding.fixed else ""
        yield _command(_LEVELS[finding.effect], properties, full_message(finding) + fixable)
    for skipped in plan.skipped:
        if skipped.needs_person:
            properties = {"title": "torchmigrate skipped this file", "file": file(skipped.path)}
            yield _command("error", properties, skipped.reason)


def _region(finding: Finding) -> dict[str, object]:
    start, end = finding.start, finding.end
    # GitHub rejects columns on an annotation that spans lines.
    columns = {"col": start.column, "endColumn": end.column} if start.line == end.line else {}
    return {"line": start.line, "endLine": end.line, **columns}


def _command(level: str, properties: dict[str, object], message: str) -> str:
    listed = ",".join(f"{k}={str(v).translate(_IN_PROPERTY)}" for k, v in properties.items())
    return f"::{level} {listed}::{message.translate(_IN_MESSAGE)}\n"
