"""Throwaway copies of the work tree, so that what a script writes there is lost with them."""

import os
import shutil
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from torchmigrate.errors import Refusal

_MOST_BYTES = 2 * 1024**3
_MOST_FILES = 100_000


class WorkTree:
    """Tracked, untracked and ignored files alike, since a script needs its data."""

    def __init__(self, top: Path, linked: Sequence[Path]) -> None:
        self.top = top
        self._linked = {self._inside(path) for path in linked}
        self._paths: list[Path] = []
        sizes: Counter[str] = Counter()
        counts: Counter[str] = Counter()
        for path in self._walk(top):
            self._paths.append(path)
            part = path.relative_to(top).parts[0]
            sizes[part] += 0 if path in self._linked else path.lstat().st_size
            counts[part] += 1
            if sizes.total() > _MOST_BYTES or len(self._paths) > _MOST_FILES:
                largest = (sizes if sizes.total() > _MOST_BYTES else counts).most_common(1)[0][0]
                raise Refusal(
                    f"the script runs in a copy of the work tree, and {largest} takes that past "
                    f"2 GB or {_MOST_FILES:,} files; share data that it only reads with "
                    f"--link {os.path.relpath(top / largest)}"
                )

    def _inside(self, path: Path) -> Path:
        absolute = Path(os.path.abspath(path))
        located = absolute.parent.resolve() / absolute.name  # It may be a link itself.
        if not located.exists() or self.top not in located.parents:
            raise Refusal(f"--link {path} is no file or folder inside the repository")
        return located

    def _walk(self, folder: Path) -> Iterator[Path]:
        for path in folder.iterdir():
            if path.is_symlink() or path in self._linked or path.is_file():
                if path.name != ".git":
                    yield path
            elif path.is_dir() and not _is_tooling(path):
                yield path
                yield from self._walk(path)

    def copy_into(self, parent: Path, changes: Path | None) -> Path:
        """Make a copy, with the files under `changes` in the place of the work tree's."""
        copy = parent / self.top.name
        copy.mkdir(parents=True)
        for neighbour in self.top.parent.iterdir():  # Scripts often read "../data".
            if neighbour != self.top:
                (parent / neighbour.name).symlink_to(neighbour)
        if changes:
            shutil.copytree(changes, copy, symlinks=True, dirs_exist_ok=True)
        for path in self._paths:
            target = self.moved(path, copy)
            if target.parent.resolve() != target.parent:
                continue  # The old code has a link where the work tree has a folder.
            if path in self._linked:
                if target.is_dir() and not target.is_symlink():
                    shutil.rmtree(target)
                target.unlink(missing_ok=True)
                target.symlink_to(path)
            elif os.path.lexists(target):
                continue
            elif path.is_symlink():
                target.symlink_to(self.moved(path.resolve(), copy))
            elif path.is_dir():
                target.mkdir()
            else:
                shutil.copy2(path, target)
        return copy

    def moved(self, path: Path, copy: Path) -> Path:
        return copy / path.relative_to(self.top) if path.is_relative_to(self.top) else path

    def moved_argument(self, argument: str, cwd: Path, copy: Path) -> str:
        """Make a path, alone or as in `--out=PATH`, mean from the copy what it means from here."""
        option, equals, value = argument.rpartition("=")
        if not os.path.isabs(value) and not value.startswith(os.pardir + os.sep):
            return argument
        slash = os.sep if value.endswith(os.sep) else ""
        path = Path(os.path.realpath(cwd / value))
        if os.path.isabs(value) and not path.is_relative_to(self.top):
            return argument
        return f"{option}{equals}{self.moved(path, copy)}{slash}"


def _is_tooling(folder: Path) -> bool:
    is_environment = (folder / "pyvenv.cfg").exists() or (folder / "conda-meta").exists()
    return is_environment or folder.name in (".git", "__pycache__")
