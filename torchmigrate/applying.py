"""Changes a project as its plan says, on a branch or in place."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path

from torchmigrate.discovery import Scope, find_scopes
from torchmigrate.errors import Refusal
from torchmigrate.git.branch import commit_plan, undo_unfinished
from torchmigrate.git.checkout import check_branch_name, open_checkout
from torchmigrate.git.commits import Commit
from torchmigrate.migration import Request, plan_scope
from torchmigrate.plan import Plan
from torchmigrate.writing import Journal, exclusive, write_plan

DEFAULT_BRANCH = "torchmigrate"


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
        request = request._replace(while_waiting=lambda: import_module("git"))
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
