"""Starts git. Queries need no GitPython, whose import takes as long as checking a file."""

import os
import re
import subprocess
from collections.abc import Mapping
from pathlib import Path

from torchmigrate.errors import Refusal

GIT = ("git", "-c", f"core.hooksPath={os.devnull}", "-c", "core.fsmonitor=false")
"""The start of every command line: a repository's hooks never run."""

_INHERITED = (
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
    "GIT_NAMESPACE",
    "GIT_DIFF_OPTS",
    "GIT_LITERAL_PATHSPECS",
    "GIT_NOGLOB_PATHSPECS",
    "GIT_GLOB_PATHSPECS",
)


class GitFailed(Refusal):
    def __init__(self, command: str, stderr: str) -> None:
        lines = stderr.strip().splitlines() or ["it gave no reason"]
        cause = next((line for line in lines if line.startswith(("fatal:", "error:"))), lines[0])
        message = f"git {command} failed: {cause.removeprefix('fatal: ')}"
        lock = re.search(r"Unable to create '(.*\.lock)': File exists", stderr)
        super().__init__(locked(lock[1]) if lock else message)


def locked(lock: Path | str) -> str:
    return f"{lock} exists; wait for the other git command, or if none runs delete it"


def forget_calling_repository() -> None:
    """Drop what a hook inherits, which would point our commands at the hook's repository.

    GitPython can add to the environment but not take from it, so this edits the process's own.
    """
    for name in _INHERITED:
        os.environ.pop(name, None)


def query(
    folder: Path,
    *arguments: str,
    allow: tuple[int, ...] = (0,),
    env: Mapping[str, str] | None = None,
) -> bytes:
    """The output of a git command that reads no input. `allow` lists the good exit codes."""
    forget_calling_repository()
    try:
        done = subprocess.run(
            [*GIT, "--no-optional-locks", *arguments],
            cwd=folder,
            env={**os.environ, "LC_ALL": "C", **(env or {})},
            stdin=subprocess.DEVNULL,
            capture_output=True,
        )
    except FileNotFoundError as error:
        raise Refusal("git is needed here but is not on the PATH; install it") from error
    if done.returncode not in allow:
        raise GitFailed(arguments[0], os.fsdecode(done.stderr))
    return done.stdout


def records(output: bytes) -> list[str]:
    """The items that a command printed under `-z`."""
    return os.fsdecode(output).split("\0")[:-1]


def query_line(folder: Path, *arguments: str) -> str:
    """The answer of a `--quiet` look-up, which exits 1 and prints nothing when there is none."""
    return os.fsdecode(query(folder, *arguments, allow=(0, 1))).removesuffix("\n")
