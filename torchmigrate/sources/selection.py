"""Decides which files are not the project's own, and which the user excluded."""

import os
import stat
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from torchmigrate.plan import JOURNAL, Skipped
from torchmigrate.sources.workspace import SOURCE_SUFFIXES

INSTALLED = ("site-packages", "dist-packages", "node_modules")
_UNMENTIONED = (".git", ".hg", ".svn", "__pycache__", JOURNAL)
_ENVIRONMENT_MARKS = (
    "pyvenv.cfg",
    "conda-meta",
    "bin/activate_this.py",
    "Scripts/activate_this.py",
)


class Sieve:
    """Lets a project's own plain files through, and records what it held back."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._folders = {"": True}
        self.skipped: list[Skipped] = []

    def plain_files(self, paths: Iterable[str]) -> list[str]:
        return sorted(path for path in paths if self._admits_file(path))

    def walk(self, *, importable_only: bool = False) -> Iterator[str]:
        """The paths below the root; with `importable_only`, none past a folder without sources."""
        for folder, subfolders, names in os.walk(self._root, onerror=self._unreadable):
            prefix = "".join(f"{part}/" for part in Path(folder).relative_to(self._root).parts)
            if importable_only and prefix and not any(name.endswith(".py") for name in names):
                subfolders.clear()
            subfolders[:] = [name for name in subfolders if self._admits_folder(prefix + name)]
            yield from (prefix + name for name in names if name != ".git")

    def _admits_file(self, path: str) -> bool:
        if not self._admits_folder(path.rpartition("/")[0]):
            return False
        location = f"{self._root}/{path}"
        try:
            mode = os.lstat(location).st_mode
        except (FileNotFoundError, NotADirectoryError):
            return False
        except OSError as error:
            self._unreadable(error)
            return False
        if not stat.S_ISREG(mode) and os.path.isdir(location):
            self._admits_folder(path)
        elif stat.S_ISLNK(mode) and path.endswith(SOURCE_SUFFIXES):
            self.skipped.append(Skipped(path, "a symbolic link", needs_person=False))
        return stat.S_ISREG(mode)

    def _admits_folder(self, path: str) -> bool:
        if path not in self._folders:
            parent, _, name = path.rpartition("/")
            admitted = self._admits_folder(parent) and name not in _UNMENTIONED
            if admitted and (reason := _foreign(f"{self._root}/{path}", name)):
                self.skipped.append(Skipped(path, reason, needs_person=False))
                admitted = False
            self._folders[path] = admitted
        return self._folders[path]

    def _unreadable(self, error: OSError) -> None:
        path = Path(error.filename).relative_to(self._root).as_posix()
        self.skipped.append(Skipped(path, f"cannot read it ({error.strerror})"))


def _foreign(folder: str, name: str) -> str | None:
    if os.path.islink(folder):
        return "a symbolic link"
    if name in INSTALLED:
        return "installed packages"
    if name == ".ipynb_checkpoints":
        return "Jupyter's backup copies"
    if os.path.lexists(f"{folder}/.git"):
        return "a submodule or another repository; migrate it on its own"
    if any(os.path.exists(f"{folder}/{mark}") for mark in _ENVIRONMENT_MARKS):
        return "a virtual environment"
    return None


class Exclusions:
    """Glob patterns that match a file or a folder, at any depth or from the current folder."""

    def __init__(self, root: Path, patterns: Sequence[str]) -> None:
        self._root = root.parts
        self._in_project = [
            Path(pattern).parts[1:] if pattern.startswith("/") else ("**", *Path(pattern).parts)
            for pattern in patterns
        ]
        self._from_here = [Path(pattern).resolve().parts for pattern in patterns]
        self._verdicts: dict[str, str | None] = {"": None}

    def covering(self, path: str) -> str | None:
        """The outermost excluded folder that holds `path`, or `path` if it is excluded itself."""
        if path not in self._verdicts:
            outer = self.covering(path.rpartition("/")[0])
            self._verdicts[path] = outer or (path if self._matches(path) else None)
        return self._verdicts[path]

    def _matches(self, path: str) -> bool:
        parts = tuple(path.split("/"))
        return any(_glob(parts, pattern) for pattern in self._in_project) or any(
            _glob(self._root + parts, pattern) for pattern in self._from_here
        )


def _glob(parts: Sequence[str], pattern: Sequence[str]) -> bool:
    if not pattern:
        return not parts
    first, *rest = pattern
    if first == "**":
        return any(_glob(parts[skip:], rest) for skip in range(len(parts) + 1))
    matches = bool(parts) and (parts[0] == first or fnmatchcase(parts[0], first))
    return matches and _glob(parts[1:], rest)
