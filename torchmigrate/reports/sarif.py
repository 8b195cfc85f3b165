"""Findings as a SARIF 2.1.0 log, with a fix for each that `apply` would make."""

import json
import os
import re
from collections.abc import Sequence
from typing import Any
from urllib.parse import quote

from torchmigrate import __version__
from torchmigrate.engine.catalogue import codemod_named, explanation
from torchmigrate.plan import Effect, Finding, Plan, Position, Skipped
from torchmigrate.wording import full_message

_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)
_LEVELS = {Effect.CRASH: "error", Effect.SILENT: "warning", Effect.ADVICE: "note"}
_ROOT = "SRCROOT"
_LINK = re.compile(r"\[([^][]*)\](?=\()")

Json = dict[str, Any]


def render_sarif(plans: Sequence[Plan]) -> str:
    log = {"$schema": _SCHEMA, "version": "2.1.0", "runs": [_run(plan) for plan in plans]}
    return json.dumps(log, indent=2) + "\n"


def _run(plan: Plan) -> Json:
    names = sorted({finding.codemod for finding in plan.findings})
    driver = {"name": "torchmigrate", "version": __version__, "rules": list(map(_rule, names))}
    notifications = list(map(_notification, plan.skipped))
    return {
        "tool": {"driver": driver},
        "originalUriBaseIds": {_ROOT: {"uri": plan.root.as_uri().removesuffix("/") + "/"}},
        "columnKind": "unicodeCodePoints",
        "newlineSequences": ["\r\n", "\n", "\r"],
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notifications}],
        "results": [_result(finding, names.index(finding.codemod)) for finding in plan.findings],
    }


def _rule(name: str) -> Json:
    codemod = codemod_named(name)
    return {
        "id": name,
        "shortDescription": _message(codemod.title),
        "fullDescription": _message(codemod.reason),
        "help": _message(codemod.reason) | {"markdown": _braced(explanation(codemod))},
        "defaultConfiguration": {"level": _LEVELS[codemod.effect]},
        "properties": {"tags": [codemod.family]},
    }


def _result(finding: Finding, rule_index: int) -> Json:
    place = {
        "artifactLocation": _artifact(finding.path),
        "region": _region(finding.start, finding.end),
    }
    result = {
        "ruleId": finding.codemod,
        "ruleIndex": rule_index,
        "level": _LEVELS[finding.effect],
        "message": _message(full_message(finding)),
        "locations": [{"physicalLocation": place}],
        "properties": {
            "effect": finding.effect.value,
            "fixable": finding.fixed,
            "sourceLine": finding.source_line,
        },
    }
    return result | {"fixes": [_fix(finding)]} if finding.replacements else result


def _fix(finding: Finding) -> Json:
    by_file: dict[str, list[Json]] = {}
    for change in finding.replacements:
        by_file.setdefault(change.path, []).append(
            {
                "deletedRegion": _region(change.start, change.end),
                "insertedContent": {"text": change.text},
            }
        )
    return {
        "description": _message(codemod_named(finding.codemod).title),
        "artifactChanges": [
            {"artifactLocation": _artifact(path), "replacements": replacements}
            for path, replacements in by_file.items()
        ],
    }


def _notification(skipped: Skipped) -> Json:
    return {
        "level": "warning" if skipped.needs_person else "note",
        "message": _message(f"Skipped: {skipped.reason}"),
        "locations": [{"physicalLocation": {"artifactLocation": _artifact(skipped.path)}}],
    }


def _artifact(path: str) -> Json:
    return {"uri": quote(os.fsencode(path)), "uriBaseId": _ROOT}


def _region(start: Position, end: Position) -> Json:
    return {
        "startLine": start.line,
        "startColumn": start.column,
        "endLine": end.line,
        "endColumn": end.column,
    }


def _message(text: str) -> Json:
    """Plain text, in which SARIF would read `{0}` as a placeholder and `[a](1)` as a link."""
    return {"text": _braced(_LINK.sub(r"\\[\1\\]", text))}


def _braced(text: str) -> str:
    return text.replace("{", "{{").replace("}", "}}")
