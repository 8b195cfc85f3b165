"""Clones and pushes without a prompt, and without storing a URL's credentials."""

import os
from pathlib import Path

from torchmigrate.batch.credentials import has_password
from torchmigrate.batch.entries import Entry
from torchmigrate.errors import Refusal
from torchmigrate.git.listing import commit_named
from torchmigrate.git.process import query

_UNATTENDED = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",  # Set but empty, it also hides core.askPass and SSH_ASKPASS.
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
    "GIT_LFS_SKIP_SMUDGE": "1",  # Weights and data sets play no part in a migration.
}


def clone(entry: Entry, folder: Path) -> None:
    arguments = ("--quiet", "--origin=origin", "--", entry.source, folder.name)
    query(folder.parent, "clone", *arguments, env=_environment(entry))
    if not commit_named(folder, "HEAD"):
        raise Refusal("its default branch has no commit")


def push(entry: Entry, folder: Path, branch: str) -> None:
    """Push this branch alone to `origin`, and never with force."""
    ref = f"refs/heads/{branch}"
    arguments = ("--porcelain", "--no-follow-tags", "--recurse-submodules=no", "origin")
    output = query(
        folder, "push", *arguments, f"{ref}:{ref}", allow=(0, 1), env=_environment(entry)
    )
    rows = [line.split("\t") for line in os.fsdecode(output).splitlines() if "\t" in line]
    if not rows or any(row[0] == "!" for row in rows):
        reason = rows[-1][-1] if rows else "no answer"
        raise Refusal(f"origin did not take the branch {branch}: {reason}")


def _environment(entry: Entry) -> dict[str, str]:
    """Git is given the bare URL, and swaps in the credentials only as it connects."""
    environment = dict(_UNATTENDED)
    if entry.is_url and entry.location != entry.source:
        settings = {f"url.{entry.location}.insteadOf": entry.source}
        if has_password(entry.location):
            settings["credential.helper"] = ""  # A helper would save it once it has worked.
        first = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
        for number, (key, value) in enumerate(settings.items(), first):
            environment |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
        environment["GIT_CONFIG_COUNT"] = str(first + len(settings))
    return environment
