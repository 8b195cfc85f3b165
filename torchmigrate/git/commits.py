"""Turns a plan's steps into commits, without moving any branch."""

import os
import time
from collections.abc import Mapping
from typing import NamedTuple

from torchmigrate.git.blobs import Blobs, quoted
from torchmigrate.git.checkout import Checkout
from torchmigrate.git.listing import Entry
from torchmigrate.git.messages import commit_message
from torchmigrate.git.process import GitFailed
from torchmigrate.plan import Plan

_SCRATCH_REF = b"refs/torchmigrate/scratch"


class Commit(NamedTuple):
    sha: str
    codemod: str
    title: str
    files: tuple[str, ...]


def write_commits(
    checkout: Checkout, plan: Plan, blobs: Blobs, committed: Mapping[str, Entry]
) -> tuple[list[Commit], dict[str, Entry]]:
    """One commit a step, all in one process, and the entries that the last leaves changed."""
    people = b"author %s\ncommitter %s\n" % (
        _identity(checkout, "GIT_AUTHOR_IDENT"),
        _identity(checkout, "GIT_COMMITTER_IDENT"),
    )
    entries: dict[str, Entry] = {}
    stream = []
    for mark, step in enumerate(plan.steps, 1):
        message = commit_message(plan, step).encode()
        stream += [b"commit %s\nmark :%d\n" % (_SCRATCH_REF, mark), people, _data(message)]
        if mark == 1:
            stream.append(b"from %s\n" % checkout.head.encode())
        for path, content in step.files.items():
            stored = blobs.stored(path, content)
            mode = committed[path].mode if path in committed else "100644"
            entries[path] = Entry(mode, blobs.id_of(stored))
            stream += [b"M %s inline %s\n" % (mode.encode(), quoted(path)), _data(stored)]
        stream.append(b"\nget-mark :%d\n" % mark)
    # A ref that is reset to nothing is never written.
    stream.append(b"reset %s\n\ndone\n" % _SCRATCH_REF)
    output = checkout.run(
        "fast-import",
        "--quiet",
        "--done",
        "--depth=0",
        stdin=b"".join(stream),
        config=("pack.compression=1",),
    )
    commits = [
        Commit(sha, step.codemod, step.title, tuple(sorted(step.files)))
        for sha, step in zip(output.decode().split(), plan.steps, strict=True)
    ]
    return commits, entries


def _data(content: bytes) -> bytes:
    return b"data %d\n%s\n" % (len(content), content)


def _identity(checkout: Checkout, role: str) -> bytes:
    """The configured identity; never the one that git makes up from the host's name."""
    guess = "user.useConfigOnly=" + ("false" if "EMAIL" in os.environ else "true")
    try:
        return checkout.run("var", role, config=(guess,)).strip()
    except GitFailed:
        return b"torchmigrate <torchmigrate@localhost> %d +0000" % time.time()
