"""`torchmigrate apply`"""

import sys
from pathlib import Path
from typing import Annotated

import typer

from torchmigrate.cli.shared import Exclude, FromTorch, Ignore, Select, Since, ToTorch


def apply(
    path: Annotated[Path, typer.Argument(help="A repository, or a folder or file in one.")],
    dry_run: bool = False,
    select: Select = None,
    ignore: Ignore = None,
    exclude: Exclude = None,
    from_torch: FromTorch = None,
    to_torch: ToTorch = None,
    since: Since = None,
) -> None:
    """Migrate a repository, with one commit for each codemod on a new branch."""
    from torchmigrate import migration
    from torchmigrate.config import Settings
    from torchmigrate.reports.patch import render_patch

    request = migration.Request(
        Settings.parse(select, ignore, exclude, from_torch, to_torch), since
    )
    if dry_run:
        plan = migration.preview(path, request)
        sys.stdout.buffer.write(render_patch(plan))
    else:
        plan, _ = migration.migrate_on_branch(path, request)
    raise typer.Exit(int(plan.needs_person))
