"""Computes and reads unified diffs. Git computes them: `difflib` takes minutes on a long file."""

import codecs
import os
import re
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from torchmigrate.git.process import query
from torchmigrate.plan import Plan

_DIFF = ("diff", "--no-index", "--no-prefix", "--no-renames", "--no-ext-diff", "--text")
_HEADER = re.compile(
    rb"^diff --git .*\n(?:(?!diff |@@ |\+\+\+ ).*\n)*\+\+\+ (?P<path>.*?)\t?$"
    rb"|^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@",
    re.MULTILINE,
)


class Hunk(NamedTuple):
    """Line numbers. An empty range starts at the line that follows the gap."""

    old: range
    new: range


def diff_plan(plan: Plan, paths: Iterable[str], context: int) -> bytes:
    """The plan's change to some of its files, from `a/` to `b/`, whatever git's configuration."""
    results = plan.results
    with tempfile.TemporaryDirectory(prefix="torchmigrate-") as name:
        scratch = Path(name).resolve()
        (scratch / "a").mkdir()
        (scratch / "b").mkdir()
        for path in paths:
            file = plan.root / path
            executable = file.is_file() and bool(file.stat().st_mode & 0o100)
            _write(scratch / "b" / path, results[path], executable)
            if (original := plan.originals[path]) is not None:
                _write(scratch / "a" / path, original, executable)
        env = _without_configuration(scratch)
        return query(scratch, *_DIFF, f"-U{context}", "a", "b", allow=(0, 1), env=env)


def read_hunks(diff: bytes) -> dict[str, list[Hunk]]:
    """By each file's new name."""
    hunks: dict[str, list[Hunk]] = {}
    current: list[Hunk] = []
    for header in _HEADER.finditer(diff):
        if header["path"]:
            current = hunks[_unquoted(header["path"])] = []
        else:
            current.append(Hunk(_lines(header[2], header[3]), _lines(header[4], header[5])))
    return hunks


def _lines(start: bytes, count: bytes | None) -> range:
    first = int(start) + (count == b"0")
    return range(first, first + int(count or 1))


def _unquoted(name: bytes) -> str:
    if name.startswith(b'"'):
        name = codecs.decode(name[1:-1], "unicode_escape").encode("latin-1")
    return os.fsdecode(name)


def _write(file: Path, content: bytes, executable: bool) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(content)
    file.chmod(0o700 if executable else 0o600)


def _without_configuration(scratch: Path) -> dict[str, str]:
    return {
        "HOME": str(scratch),
        "XDG_CONFIG_HOME": str(scratch),
        "GIT_CEILING_DIRECTORIES": str(scratch.parent),
        "GIT_CONFIG_GLOBAL": os.devnull,
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_ATTR_NOSYSTEM": "1",
        "GIT_CONFIG_COUNT": "0",
        "GIT_CONFIG_PARAMETERS": "",
    }
