"""What a repository holds."""

from datetime import date
from pathlib import Path
from typing import NamedTuple

from torchmigrate.errors import Refusal
from torchmigrate.git.process import GitFailed, query, query_line, records
from torchmigrate.sources.workspace import SOURCE_SUFFIXES

CODEMOD_TRAILER = "Codemod:"
TRAILER = "Migrated-with: torchmigrate"
"""Ends the message of every commit that this tool makes."""


class Entry(NamedTuple):
    mode: str
    blob: str


def top_level(folder: Path) -> Path | None:
    """The root of the work tree around `folder`, if there is one."""
    if not any((parent / ".git").exists() for parent in (folder, *folder.parents)):
        return None
    try:
        return Path(query_line(folder, "rev-parse", "--show-toplevel")).resolve()
    except GitFailed as error:
        if "not a git repository" in str(error):
            return None
        raise


def tracked_files(top: Path) -> set[str]:
    return set(records(query(top, "ls-files", "-z")))


def untracked_files(top: Path) -> set[str]:
    """Those that git does not ignore. A nested repository is one entry."""
    listed = records(query(top, "ls-files", "-z", "--others", "--exclude-standard"))
    return {path.removesuffix("/") for path in listed}


def committed_entries(top: Path, commit: str) -> dict[str, Entry]:
    entries = {}
    for record in records(query(top, "ls-tree", "-r", "-z", commit)):
        fields, _, path = record.partition("\t")
        mode, _, blob = fields.split()
        entries[path] = Entry(mode, blob)
    return entries


def staged_entries(top: Path) -> dict[str, tuple[Entry, str]]:
    """Each entry of the index, with its `git ls-files -v` tag."""
    entries = {}
    for record in records(query(top, "ls-files", "--stage", "-v", "-z")):
        fields, _, path = record.partition("\t")
        tag, mode, blob, _ = fields.split()
        entries[path] = Entry(mode, blob), tag
    return entries


def commit_named(top: Path, name: str) -> str:
    """The id of a commit, or "" if the name means none."""
    return query_line(top, "rev-parse", "-q", "--verify", "--end-of-options", f"{name}^{{commit}}")


def commit_given(top: Path, option: str, name: str) -> str:
    """The id of the commit that the user named with a command-line option."""
    if commit := commit_named(top, name):
        return commit
    raise Refusal(f"{option} {name} names no commit here; check the name, or fetch it first")


def current_ref(top: Path) -> str:
    """The full name of the current branch, or "" on a detached HEAD."""
    return query_line(top, "symbolic-ref", "-q", "HEAD")


def last_edited(top: Path) -> date | None:
    """When somebody other than this tool last committed to a source file."""
    sources = (f"*{suffix}" for suffix in SOURCE_SUFFIXES)
    not_ours = ("--invert-grep", f"--grep=^{TRAILER}")
    try:
        found = query(top, "rev-list", "-1", "--format=%as", *not_ours, "HEAD", "--", *sources)
    except GitFailed:
        if commit_named(top, "HEAD"):
            raise
        return None
    return date.fromisoformat(found.split()[-1].decode()) if found else None


def has_commit_by(top: Path, codemod: str) -> bool:
    """Whether the history holds a commit that this tool made for a codemod."""
    head = commit_named(top, "HEAD")
    ours = ("--all-match", f"--grep=^{TRAILER}", f"--grep=^{CODEMOD_TRAILER} {codemod}$")
    return bool(head and query(top, "rev-list", "-1", *ours, head))
