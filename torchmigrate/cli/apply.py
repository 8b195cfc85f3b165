"""`torchmigrate apply`"""

import signal
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from torchmigrate.cli.shared import Exclude, FromTorch, Ignore, Select, Since, ToTorch
from torchmigrate.errors import Refusal

if TYPE_CHECKING:
    from torchmigrate.plan import Plan


def apply(
    path: Annotated[Path, typer.Argument(help="A repository, or a folder or file in one.")],
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Print the change as a patch, and write nothing.")
    ] = False,
    no_commit: Annotated[
        bool, typer.Option("--no-commit", help="Edit the files and leave git alone.")
    ] = False,
    branch: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The branch to commit to.  [default: torchmigrate]"),
    ] = None,
    select: Select = None,
    ignore: Ignore = None,
    exclude: Exclude = None,
    from_torch: FromTorch = None,
    to_torch: ToTorch = None,
    since: Since = None,
) -> None:
    """Migrate a repository on a new branch, a commit for each codemod."""
    from torchmigrate import applying, migration
    from torchmigrate.cli import terminal
    from torchmigrate.config import Settings
    from torchmigrate.reports.patch import render_patch
    from torchmigrate.reports.relocation import relocated
    from torchmigrate.wording import counted, printable

    if no_commit and branch is not None:
        raise Refusal("--no-commit makes no branch; drop it or --branch")
    branch = applying.DEFAULT_BRANCH if branch is None else branch
    settings = Settings.parse(select, ignore, exclude, from_torch, to_torch)
    shas = {}
    with _interruptible(), terminal.progress() as progress:
        request = migration.Request(settings, since, progress)
        if dry_run:
            plan = migration.preview(path, request, in_place=no_commit)
        elif no_commit:
            plan = applying.migrate_in_place(path, request)
        else:
            plan, commits = applying.migrate_on_branch(path, request, branch)
            shas = {commit.codemod: commit.sha for commit in commits}

    files = counted(len(plan.results), "file")
    if dry_run:
        terminal.show_patch(render_patch(plan))
        outcome = f"The patch changes {files}; run git apply in {plan.root}"
    elif no_commit:
        outcome = f"Changed {files}, without committing"
    else:
        outcome = f"Made {counted(len(shas), 'commit')} on the branch {branch}, now checked out"
    if not dry_run:
        plan = relocated(plan)
    terminal.tell(_summary(plan, printable(outcome), shas))
    raise typer.Exit(int(plan.needs_person))


@contextmanager
def _interruptible() -> Iterator[None]:
    """Let SIGTERM unwind like Ctrl-C, so that a change under way is undone."""
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    except KeyboardInterrupt:
        typer.echo("Interrupted. Run the same command again to finish the job.", err=True)
        raise typer.Exit(130) from None
    finally:
        signal.signal(signal.SIGTERM, previous)


def _summary(plan: "Plan", outcome: str, shas: Mapping[str, str]) -> Iterator[str]:
    from torchmigrate.reports import summary

    yield summary.release_line(plan)
    if plan.steps:
        yield typer.style(f"{outcome}:", fg="green", bold=True)
        yield from summary.step_lines(plan, shas)
    else:
        yield "Nothing to change."
    yield from summary.finding_sections(plan)
    yield from summary.skipped_section(plan)
    hints = []
    if shas:
        hints.append(f"`git log -p -{len(shas)}` shows the commits.")
    if not all(finding.fixed for finding in plan.findings):
        hints.append("`torchmigrate check` lists every place that is left.")
    if hints:
        yield from ("", *hints)
