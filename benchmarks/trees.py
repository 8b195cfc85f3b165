"""Lays out the code that the benchmarks migrate, as git repositories with one commit."""

import io
import os
import subprocess
import sys
import zipfile
from collections.abc import Iterable
from pathlib import Path

_GIT = ["git", "-c", "user.name=benchmark", "-c", "user.email=benchmark@example.com"]


def git(folder: Path, *arguments: str, given: bytes | None = None, date: str = "") -> bytes:
    dates = {"GIT_AUTHOR_DATE": date, "GIT_COMMITTER_DATE": date} if date else {}
    command = [*_GIT, "-c", "gc.auto=0", "-C", str(folder), *arguments]
    done = subprocess.run(
        command, input=given, capture_output=True, check=True, env=os.environ | dates
    )
    return done.stdout


def commit_all(folder: Path, date: str = "") -> None:
    for step in (["init", "-q"], ["add", "-Af"], ["commit", "-qm", "legacy"]):
        git(folder, *step, date=date)


def check_out(clone: Path, commit: str, folder: Path) -> None:
    """A commit's plain files, less any that a partial clone lacks.

    They are dated as the clone dates them: by the last commit to a source file.
    """
    rows = [row.split(b"\t", 1) for row in git(clone, "ls-tree", "-rz", commit).split(b"\0")[:-1]]
    files = [(head.split()[2], path) for head, path in rows if head.startswith(b"100")]
    wanted = b"".join(blob + b"\n" for blob, _ in files)
    blobs = io.BytesIO(git(clone, "cat-file", "--batch", given=wanted))
    for _, path in files:
        size = blobs.readline().split()[-1]
        if size != b"missing":
            target = folder / os.fsdecode(path)
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(blobs.read(int(size) + 1)[:-1])
    edited = git(clone, "log", "-1", "--format=%aI", commit, "--", "*.py", "*.ipynb")
    commit_all(folder, edited.decode().strip())


def unpack_wheels(requirements: Iterable[str], folder: Path, cache: Path, date: str = "") -> None:
    """Wheels from PyPI, side by side. They are never installed or run."""
    for requirement in requirements:
        downloads = cache / requirement
        if not any(downloads.glob("*.whl")):
            download = ["download", "-q", "--no-deps", "--only-binary=:all:", "-d", str(downloads)]
            subprocess.run([sys.executable, "-m", "pip", *download, requirement], check=True)
        with zipfile.ZipFile(next(downloads.glob("*.whl"))) as wheel:
            wheel.extractall(folder)
    commit_all(folder, date)
