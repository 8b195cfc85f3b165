"""`torchmigrate batch`"""

import os
import sys
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from torchmigrate.cli.shared import Exclude, FromTorch, Ignore, Select, ToTorch
from torchmigrate.errors import Refusal

if TYPE_CHECKING:
    from torchmigrate.batch.outcome import Outcome


def batch(
    out: Annotated[Path, Option(metavar="DIR", help="The folder for clones, patches and reports.")],
    repos: Annotated[
        list[str] | None, Argument(metavar="[REPO]...", help="Folders and git URLs.")
    ] = None,
    from_file: Annotated[
        Path | None, Option(metavar="LIST", help="A file with one folder or URL a line.")
    ] = None,
    jobs: Annotated[
        int | None,
        Option("--jobs", "-j", metavar="N", min=1, help="Repositories at once.  [default: cores]"),
    ] = None,
    timeout: Annotated[
        float, Option(metavar="SECONDS", help="The time limit for each repository.")
    ] = 600,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Commit nothing; leave a patch for each repository.")
    ] = False,
    push: Annotated[
        bool, Option("--push", help="Push each branch to origin, never with force.")
    ] = False,
    branch: Annotated[str, Option(metavar="NAME", help="The branch to create.")] = "torchmigrate",
    select: Select = None,
    ignore: Ignore = None,
    exclude: Exclude = None,
    from_torch: FromTorch = None,
    to_torch: ToTorch = None,
) -> None:
    """Migrate many folders or git URLs, and write DIR/report.json and DIR/report.html.

    Run the same command again to finish an interrupted run and to retry failures.
    """
    if not hasattr(os, "fork"):
        raise Refusal("batch needs Linux, macOS or WSL")
    if push and dry_run:
        raise Refusal("--dry-run makes no branch to push; leave out one of --dry-run and --push")
    if not timeout > 0:
        raise Refusal("--timeout must be more than 0 seconds")

    from torchmigrate.batch.entries import parse_entries, read_list
    from torchmigrate.batch.fleet import migrate_all, prepare
    from torchmigrate.batch.report import write_reports
    from torchmigrate.batch.repository import Order, Repository
    from torchmigrate.batch.store import Store
    from torchmigrate.config import Settings
    from torchmigrate.cores import usable_cores

    entries = parse_entries([*(repos or ()), *(read_list(from_file) if from_file else ())])
    if not entries:
        raise Refusal("no repositories; name folders or URLs, or list them in a --from-file")
    order = Order(
        Settings.parse(select, ignore, exclude, from_torch, to_torch), branch, dry_run, push
    )
    prepare(order)
    store = Store(out)
    with store.held(on_wait=lambda: _say(f"waiting for another run in {out} to end")):
        everything = (Repository(entry, order, store) for entry in entries)
        waiting = [repository for repository in everything if not repository.is_done()]
        if done := len(entries) - len(waiting):
            _say(f"{done} of {len(entries)} already done")
        try:
            with closing(migrate_all(waiting, jobs or usable_cores(), timeout)) as outcomes:
                _show_progress(outcomes, len(waiting))
        except KeyboardInterrupt:
            _say("interrupted; run the same command to finish")
            raise
        totals = write_reports(store, entries, dry_run)
    _say(
        "{migrated} migrated, {unchanged} unchanged, {failed} failed; "
        "needing a person: {need_person}".format_map(totals.as_json())
        + (" (dry run: patches only)" if dry_run else "")
    )
    _say(f"report: {out / store.html_report.name}")
    raise typer.Exit(int(totals.need_person > 0))


def _show_progress(outcomes: Iterable["Outcome"], count: int) -> None:
    """A line for each repository; on a terminal, a bar and then a line for each failure."""
    if not (count and sys.stderr.isatty()):
        for number, outcome in enumerate(outcomes, 1):
            _say(f"[{number}/{count}] {_describe(outcome)}")
        return
    with typer.progressbar(
        outcomes, count, label="migrating", show_pos=True, file=sys.stderr
    ) as bar:
        failures = [_describe(outcome) for outcome in bar if outcome.error]
    for failure in failures:
        _say(failure)


def _describe(outcome: "Outcome") -> str:
    note = outcome.error or (outcome.left and f"{outcome.left} left for a person")
    return f"{outcome.status} {outcome.source}" + (f": {note}" if note else "")


def _say(line: str) -> None:
    from torchmigrate.wording import printable

    print(printable(line), file=sys.stderr, flush=True)
