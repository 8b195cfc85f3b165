"""From a path to a plan, and from a plan to a changed project. Every command starts here."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from torchmigrate.config import Settings, options_for
from torchmigrate.discovery import Scope, find_scopes, open_workspace
from torchmigrate.errors import Refusal
from torchmigrate.git.branch import commit_plan, undo_unfinished
from torchmigrate.git.changes import touched_since
from torchmigrate.git.checkout import check_branch_name, open_checkout
from torchmigrate.git.commits import Commit
from torchmigrate.plan import Plan
from torchmigrate.writing import Journal, exclusive, write_plan

DEFAULT_BRANCH = "torchmigrate"


@dataclass(frozen=True)
class Request:
    """What the user asked for, apart from where."""

    settings: Settings = Settings()  # noqa: RUF009 (frozen)
    since: str | None = None
    progress: Callable[[int, int], None] | None = None


def plan_scope(
    scope: Scope, request: Request, *, tracked_only: bool = False, with_replacements: bool = False
) -> Plan:
    """Plan the migration of the named part of a project. Writes nothing."""
    from torchmigrate.engine.planner import plan_migration

    if Journal(scope.root).exists():
        raise Refusal(f"an apply in {scope.root} is running or was killed; run apply to finish it")
    folder = Path(os.path.commonpath([scope.root / name for name in scope.named]))
    options = options_for(scope.root, folder, request.settings)
    workspace = open_workspace(scope, options.exclude, tracked_only=tracked_only)
    touched = None
    if request.since is not None:
        if scope.tracked is None:
            raise Refusal(f"--since needs a git repository, and git does not track {scope.root}")
        touched = touched_since(scope.root, request.since)
        workspace = replace(
            workspace,
            targets=[path for path in workspace.targets if path in touched.ranges],
            skipped=[entry for entry in workspace.skipped if entry.path in touched.ranges],
        )
    return plan_migration(
        workspace,
        options,
        progress=request.progress,
        with_replacements=with_replacements,
        within=touched,
    )


def preview(path: Path, request: Request, *, in_place: bool = False) -> Plan:
    """The plan that `migrate_on_branch`, or `migrate_in_place`, would follow. Writes nothing."""
    [scope] = find_scopes([path])
    return plan_scope(scope, request, tracked_only=not in_place)


def migrate_on_branch(
    path: Path,
    request: Request,
    branch: str = DEFAULT_BRANCH,
    before_commit: Callable[[Plan], None] = lambda plan: None,
) -> tuple[Plan, list[Commit]]:
    """Commit each step on `branch` and check it out. With nothing to change, makes no branch."""
    with _held(path) as scope:
        if scope.tracked is None:
            raise Refusal(
                f"git does not track {path}; commit it to a repository first, "
                "or use --no-commit to edit it in place or --dry-run to see the patch"
            )
        check_branch_name(scope.root, branch)
        open_checkout(scope.root)
        plan = plan_scope(scope, request, tracked_only=True)
        before_commit(plan)
        return plan, commit_plan(plan, branch)


def migrate_in_place(path: Path, request: Request) -> Plan:
    """Edit the files and leave git alone."""
    with _held(path) as scope:
        plan = plan_scope(scope, request)
        write_plan(plan)
        return plan


@contextmanager
def _held(path: Path) -> Iterator[Scope]:
    """A project that no other run is changing, with any killed run's half of the job undone."""
    [scope] = find_scopes([path])
    try:
        with exclusive(scope.root):
            journal = Journal(scope.root)
            if journal.exists():
                if journal.note and scope.tracked is not None:
                    undo_unfinished(open_checkout(scope.root), journal)
                else:
                    journal.restore()
                    journal.close()
                [scope] = find_scopes([path])
            yield scope
    except OSError as error:
        place = error.filename2 or error.filename or scope.root
        raise Refusal(f"{place}: {error.strerror}; mend that and run the command again") from error
