"""Puts a plan on a branch and checks it out, all or not at all.

The branch starts at the current commit and moves last, so a run that is killed leaves only
edits that its journal can undo. Files are written from the plan and never checked out of git,
whose copy of a filtered file, such as a notebook without its outputs, holds less than the user's.
"""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from torchmigrate.errors import Refusal
from torchmigrate.git.blobs import Blobs, nul_terminated
from torchmigrate.git.checkout import Checkout, check_branch_is_free, open_checkout
from torchmigrate.git.commits import Commit, write_commits
from torchmigrate.git.listing import (
    Entry,
    commit_named,
    committed_entries,
    current_ref,
    staged_entries,
)
from torchmigrate.plan import Plan
from torchmigrate.writing import Journal

Index = Mapping[str, tuple[Entry, str]]


class _Attempt(NamedTuple):
    """What a run sets out to do, as its journal records it."""

    base: str
    from_ref: str
    to_ref: str
    blobs: dict[str, str]


def commit_plan(plan: Plan, branch: str) -> list[Commit]:
    if not plan.steps:
        return []
    checkout = open_checkout(plan.root)
    check_branch_is_free(checkout, branch)
    committed = committed_entries(checkout.top, checkout.head)
    index = staged_entries(checkout.top)
    blobs = Blobs(checkout, plan.originals, committed)
    _check_committed(plan, committed, index, blobs)
    commits, entries = write_commits(checkout, plan, blobs, committed)

    ref = f"refs/heads/{branch}"
    journal = Journal(plan.root)
    ids = {path: entry.blob for path, entry in entries.items()}
    journal.prepare(plan, _Attempt(checkout.head, checkout.ref, ref, ids)._asdict())
    try:
        if checkout.ref != ref:
            checkout.run("update-ref", "-m", "branch: Created from HEAD", ref, checkout.head, "")
            origin = checkout.ref.removeprefix("refs/heads/") or checkout.head
            # `git switch -` finds the way back by this wording.
            moving = f"checkout: moving from {origin} to {branch}"
            checkout.run("symbolic-ref", "-m", moving, "HEAD", ref)
        journal.install()
        _stage(checkout, entries, index)
        checkout.run("update-ref", "-m", "torchmigrate apply", ref, commits[-1].sha, checkout.head)
    except BaseException:
        undo_unfinished(checkout, journal)
        raise
    journal.close()
    return commits


def undo_unfinished(checkout: Checkout, journal: Journal) -> None:
    """Take back whatever a run staged or wrote and nobody has committed."""
    committed = committed_entries(checkout.top, "HEAD")
    index = staged_entries(checkout.top)
    attempt = _Attempt(**journal.note)
    ours = attempt.blobs
    done = {path for path in ours if path in committed and committed[path].blob == ours[path]}
    absent = Entry("0", "0" * len(checkout.head))
    staged = {
        path: committed.get(path, absent)
        for path in ours.keys() - done
        if path in index and index[path][0].blob == ours[path]
    }
    if staged:
        _stage(checkout, staged, index)
    journal.restore(keep=done)
    _leave_unused_branch(checkout, attempt)
    journal.close()


def _check_committed(
    plan: Plan, committed: Mapping[str, Entry], index: Index, blobs: Blobs
) -> None:
    """Compare contents, since `git status` trusts assume-unchanged and skip-worktree."""
    unsaved = []
    for path, original in plan.originals.items():
        staged, tag = index.get(path, (None, ""))
        expected = committed.get(path)
        is_missing_or_new = (original is None) != (expected is None)
        if is_missing_or_new or staged != expected or tag in ("M", "m") or path in blobs.modified:
            unsaved.append(path)
    if unsaved:
        raise Refusal(
            f"uncommitted changes in {_some(sorted(unsaved))}, which migration would rewrite; "
            "commit or stash them, or use --no-commit"
        )


def _some(paths: list[str]) -> str:
    return ", ".join(paths[:3]) + (f" and {len(paths) - 3} more" if len(paths) > 3 else "")


def _stage(checkout: Checkout, entries: Mapping[str, Entry], before: Index) -> None:
    lines = (f"{entry.mode} {entry.blob}\t{path}" for path, entry in entries.items())
    checkout.run("update-index", "-z", "--index-info", stdin=nul_terminated(lines))
    checkout.run("update-index", "-q", "--unmerged", "--ignore-submodules", "--refresh")
    tags = {path: before[path][1] for path in entries if path in before}
    _flag(checkout, "--assume-unchanged", (path for path, tag in tags.items() if tag.islower()))
    _flag(checkout, "--skip-worktree", (path for path, tag in tags.items() if tag in "Ss"))


def _flag(checkout: Checkout, flag: str, paths: Iterable[str]) -> None:
    if listed := nul_terminated(paths):
        checkout.run("update-index", flag, "-z", "--stdin", stdin=listed)


def _leave_unused_branch(checkout: Checkout, attempt: _Attempt) -> None:
    top, base = checkout.top, attempt.base
    if attempt.from_ref == attempt.to_ref or commit_named(top, attempt.to_ref) != base:
        return
    if current_ref(top) == attempt.to_ref:
        if not attempt.from_ref:
            checkout.run("update-ref", "--no-deref", "HEAD", base)
        elif commit_named(top, attempt.from_ref) == base:
            checkout.run("symbolic-ref", "HEAD", attempt.from_ref)
        else:
            return
    checkout.run("update-ref", "-d", attempt.to_ref, base)
