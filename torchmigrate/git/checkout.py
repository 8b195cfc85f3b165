"""A work tree that may take a migration's commits, and the reasons why one may not."""

import os
import tempfile
from pathlib import Path
from typing import NamedTuple

from torchmigrate.errors import Refusal
from torchmigrate.git.listing import commit_named, current_ref
from torchmigrate.git.process import (
    GIT,
    GitFailed,
    forget_calling_repository,
    locked,
    query,
    query_line,
)

_UNFINISHED = {
    "MERGE_HEAD": "merge",
    "rebase-merge": "rebase",
    "rebase-apply/applying": "am",
    "rebase-apply": "rebase",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
    "sequencer": "cherry-pick",
}
# Else glibc hands zlib's buffers back to the system after each object: 40% of writing commits.
_KEEP_HEAP = {"MALLOC_TRIM_THRESHOLD_": str(2**26)}


class Checkout(NamedTuple):
    top: Path
    head: str
    """The id of the commit that is checked out."""
    ref: str

    def run(self, *arguments: str, stdin: bytes = b"", config: tuple[str, ...] = ()) -> bytes:
        """Run a command that changes the repository or reads its standard input."""
        from git import Git

        forget_calling_repository()
        settings = (word for setting in config for word in ("-c", setting))
        with tempfile.TemporaryFile() as stream:
            stream.write(stdin)
            stream.seek(0)
            status, output, errors = Git(self.top).execute(
                [*GIT, *settings, *arguments],
                istream=stream,
                env=_KEEP_HEAP,
                with_extended_output=True,
                with_exceptions=False,
                stdout_as_string=False,
                strip_newline_in_stdout=False,
            )
        if status:
            raise GitFailed(arguments[0], errors)
        return bytes(output)


def open_checkout(top: Path) -> Checkout:
    """Refuse a repository that is in the middle of something."""
    git_dir = Path(query_line(top, "rev-parse", "--absolute-git-dir"))
    for mark, command in _UNFINISHED.items():
        if (git_dir / mark).exists():
            raise Refusal(f"a git {command} is in progress; finish it or run git {command} --abort")
    if (git_dir / "BISECT_LOG").exists():
        raise Refusal("a git bisect is in progress; end it with git bisect reset")
    for lock in (git_dir / "index.lock", git_dir / "HEAD.lock"):
        if lock.exists():
            raise Refusal(locked(lock))
    head = commit_named(top, "HEAD")
    if not head:
        raise Refusal("the repository has no commit yet; make one first, or use --no-commit")
    return Checkout(top, head, current_ref(top))


def check_branch_name(top: Path, branch: str) -> None:
    legal = query_line(top, "check-ref-format", "--normalize", f"refs/heads/{branch}")
    if legal != f"refs/heads/{branch}" or branch.startswith("-") or branch in ("HEAD", "@"):
        raise Refusal(f"{branch!r} is not a valid branch name; give another with --branch")


def check_branch_is_free(checkout: Checkout, branch: str) -> None:
    """The branch must be new or the current one. Git cannot hold both `a` and `a/b`."""
    if checkout.ref == f"refs/heads/{branch}":
        if branch in ("main", "master"):
            raise Refusal(f"migration never commits to {branch}; name a new branch with --branch")
        return
    listed = query(checkout.top, "for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads")
    for other in os.fsdecode(listed).split("\n"):
        if other == branch:
            raise Refusal(
                f"the branch {branch} already exists; switch to it, delete it, "
                "or name another with --branch"
            )
        if other.startswith(f"{branch}/") or branch.startswith(f"{other}/"):
            raise Refusal(f"the branch {other} rules out {branch}; name another with --branch")
