"""Finds the commit from before the migration, and the code that has changed since."""

from dataclasses import dataclass
from pathlib import Path

from torchmigrate.errors import Refusal
from torchmigrate.git.listing import TRAILER, commit_given, commit_named
from torchmigrate.git.process import query, query_line, records

_PATHS_AT_ONCE = 200


@dataclass(frozen=True)
class Base:
    commit: str
    reason: str
    other_commits: int = 0
    """Commits since then that `apply` did not make. Their changes are compared too."""


def find_base(top: Path, ref: str | None) -> Base:
    if ref is not None:
        commit = commit_given(top, "--base", ref)
        return Base(commit, f"--base {ref}")
    head = commit_named(top, "HEAD")
    if not head:
        raise Refusal("the repository has no commit, so there is no old code to compare with")
    if migration := _commits(top, f"--grep=^{TRAILER}", head):
        commit = commit_named(top, f"{migration[-1]}^")
        if not commit:
            raise Refusal("the commit before the migration is not here; run git fetch --unshallow")
        since = _commits(top, "--no-merges", f"{commit}..{head}")
        return Base(commit, "before the migration", len(set(since) - set(migration)))
    if fork := _fork_point(top, head):
        return Base(fork, "where this branch began")
    if query(top, "status", "--porcelain", "--untracked-files=no"):
        return Base(head, "before the uncommitted changes")
    raise Refusal(
        "found no migration here; switch to the migration branch, or name the old code with --base"
    )


def _commits(top: Path, *selection: str) -> list[str]:
    """Children before their parents."""
    return query(top, "rev-list", "--topo-order", *selection, "--").decode().split()


def _fork_point(top: Path, head: str) -> str:
    """Where a migration made by hand left the branches that do not hold it."""
    branch = query_line(top, "symbolic-ref", "-q", "--short", "HEAD")
    if branch in ("main", "master"):
        return ""
    trunks = filter(None, (commit_named(top, name) for name in ("main", "master", "origin/HEAD")))
    forks = (query_line(top, "merge-base", trunk, head) for trunk in trunks)
    fork = next(forks, head)
    return "" if fork == head else fork


def export_changed(top: Path, commit: str, folder: Path) -> None:
    """Write into `folder` each Python file of `commit` that the work tree has changed or lost.

    Only those: both sides must read the same data and settings.
    """
    options = ("--name-only", "-z", "--diff-filter=a", "--ignore-submodules")
    paths = records(query(top, "diff-index", *options, commit, "--", "*.py"))
    folder.mkdir()
    own_index = {"GIT_INDEX_FILE": f"{folder}.index"}
    query(top, "-c", "core.splitIndex=false", "read-tree", commit, env=own_index)
    for start in range(0, len(paths), _PATHS_AT_ONCE):
        some = paths[start : start + _PATHS_AT_ONCE]
        query(top, "checkout-index", f"--prefix={folder}/", "--", *some, env=own_index)
