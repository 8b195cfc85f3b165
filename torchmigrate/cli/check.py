"""`torchmigrate check`"""

import gc
from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from torchmigrate.cli.shared import Exclude, FromTorch, Ignore, Select, Since, ToTorch

if TYPE_CHECKING:
    from torchmigrate.plan import Plan


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"
    SARIF = "sarif"
    GITHUB = "github"


def check(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[PATH]...", help="Files and folders.  [default: .]"),
    ] = None,
    output: Annotated[Format, typer.Option("--format", help="How to print them.")] = Format.TEXT,
    select: Select = None,
    ignore: Ignore = None,
    exclude: Exclude = None,
    from_torch: FromTorch = None,
    to_torch: ToTorch = None,
    since: Since = None,
) -> None:
    """List what breaks on today's PyTorch, and write nothing."""
    from torchmigrate.analysis.memo import forget_answers
    from torchmigrate.cli import terminal
    from torchmigrate.config import Settings
    from torchmigrate.discovery import find_scopes
    from torchmigrate.migration import Request, plan_scope
    from torchmigrate.plan import Effect
    from torchmigrate.reports import summary
    from torchmigrate.reports.text import totals

    settings = Settings.parse(select, ignore, exclude, from_torch, to_torch)
    with terminal.progress() as progress:
        request = Request(settings, since, progress)
        plans: list[Plan] = []
        for scope in find_scopes(paths or [Path()]):
            if plans:
                forget_answers()
                gc.collect()  # The previous project's syntax trees.
            plans.append(plan_scope(scope, request, with_replacements=output is Format.SARIF))
    terminal.show(_render(plans, output))
    terminal.tell([*map(summary.release_line, plans), totals(plans)])
    terminal.tell(line for plan in plans for line in summary.skipped_section(plan))
    broken = any(found.effect is not Effect.ADVICE for plan in plans for found in plan.findings)
    raise typer.Exit(int(broken or any(plan.needs_person for plan in plans)))


def _render(plans: Sequence["Plan"], output: Format) -> str:
    match output:
        case Format.TEXT:
            from torchmigrate.reports.text import render_text as render
        case Format.JSON:
            from torchmigrate.reports.json import render_json as render
        case Format.SARIF:
            from torchmigrate.reports.sarif import render_sarif as render
        case Format.GITHUB:
            from torchmigrate.reports.github import render_github as render
    return render(plans)
