"""From a path to a plan. Every command starts here."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from torchmigrate.config import Settings, options_for
from torchmigrate.discovery import Scope, find_scopes, open_workspace
from torchmigrate.errors import Refusal
from torchmigrate.plan import JOURNAL, Plan


class Request(NamedTuple):
    """What the user asked for, apart from where."""

    settings: Settings = Settings()
    since: str | None = None
    progress: Callable[[int, int], None] | None = None
    while_waiting: Callable[[], object] = lambda: None
    """Is called if this process has to wait for others."""


def plan_scope(
    scope: Scope, request: Request, *, tracked_only: bool = False, with_replacements: bool = False
) -> Plan:
    """Plan the migration of the named part of a project. Writes nothing."""
    from torchmigrate.engine.planner import plan_migration

    if os.path.lexists(scope.root / JOURNAL):
        raise Refusal(f"an apply in {scope.root} is running or was killed; run apply to finish it")
    folder = Path(os.path.commonpath([scope.root / name for name in scope.named]))
    options = options_for(scope.root, folder, request.settings)
    workspace = open_workspace(scope, options.exclude, tracked_only=tracked_only)
    touched = None
    if request.since is not None:
        if scope.tracked is None:
            raise Refusal(f"--since needs a git repository, and git does not track {scope.root}")
        from torchmigrate.git.changes import touched_since

        touched = touched_since(scope.root, request.since)
        workspace = workspace._replace(
            targets=[path for path in workspace.targets if path in touched.ranges],
            skipped=[entry for entry in workspace.skipped if entry.path in touched.ranges],
        )
    return plan_migration(
        workspace,
        options,
        progress=request.progress,
        while_waiting=request.while_waiting,
        with_replacements=with_replacements,
        within=touched,
    )


def preview(path: Path, request: Request, *, in_place: bool = False) -> Plan:
    """The plan that `applying` would follow, on a branch or in place. Writes nothing."""
    [scope] = find_scopes([path])
    return plan_scope(scope, request, tracked_only=not in_place)
