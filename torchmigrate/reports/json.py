"""Findings as JSON, for scripts."""

import json
from collections.abc import Sequence
from typing import Any

from torchmigrate.plan import Finding, Plan
from torchmigrate.release import format_release
from torchmigrate.wording import shown_path

FORMAT_VERSION = 1


def finding_as_json(finding: Finding) -> dict[str, Any]:
    """The path is relative to the project's root."""
    return {
        "path": finding.path,
        "line": finding.start.line,
        "column": finding.start.column,
        "end_line": finding.end.line,
        "end_column": finding.end.column,
        "cell": finding.start.cell,
        "cell_line": finding.start.cell_line,
        "codemod": finding.codemod,
        "effect": finding.effect.value,
        "fixable": finding.fixed,
        "message": finding.message,
        "remedy": finding.remedy,
        "source_line": finding.source_line,
    }


def render_json(plans: Sequence[Plan]) -> str:
    document = {
        "version": FORMAT_VERSION,
        "projects": [_project(plan) for plan in plans],
        "findings": [
            finding_as_json(finding) | {"path": shown_path(plan.root, finding.path)}
            for plan in plans
            for finding in plan.findings
        ],
        "skipped": [
            skipped._asdict() | {"path": shown_path(plan.root, skipped.path)}
            for plan in plans
            for skipped in plan.skipped
        ],
    }
    return json.dumps(document, indent=2) + "\n"


def _project(plan: Plan) -> dict[str, Any]:
    source = plan.source_release
    return {
        "root": shown_path(plan.root, "."),
        "from_torch": format_release(source.release) if source.release else None,
        "evidence": source.evidence,
    }
